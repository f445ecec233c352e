#include "stencil/layout.hpp"

#include <bit>

#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using tuning::Parameter;

using Kind = StencilLayout::Kind;
using ByRank = std::array<Axes, 3>;

struct Constants {
  std::array<std::size_t, 3> block_lanes{1024, 128, 32};
  /// For each work-item in a Volume.
  std::size_t volume_rows = 2;
  std::size_t narrow_volume_rows = 4;
  /// Limits on what is unrolled for one block.
  std::size_t most_wide_block_reads = 16;
  std::size_t most_block_cells = 320;
  std::size_t most_block_words = 64;
  std::size_t most_block_cost = 1024;

  std::size_t gpu_local_bytes = 48000;
  /// The cells that a tile gives in one step, and all its cells for several.
  ByRank gpu_tile{{{2048, 1, 1}, {64, 32, 1}, {32, 16, 8}}};
  ByRank gpu_steps_tile{{{3840, 1, 1}, {128, 44, 1}, {32, 16, 8}}};
  std::size_t gpu_column = 11;
  std::size_t gpu_least_steps = 3;

  std::size_t strip_group = 64;
  std::size_t strip_pack = 4;
  std::size_t widest_in_strips = 8;

  std::size_t cpu_local_bytes = 400000;
  ByRank cpu_tile{{{4096, 1, 1}, {2048, 16, 1}, {512, 8, 8}}};
  /// The rows of a Matrix in these two are parameters.
  ByRank cpu_rows_box{{{32768, 1, 1}, {16384, 0, 1}, {2048, 32, 32}}};
  ByRank cpu_steps_tile{{{4096, 1, 1}, {528, 0, 1}, {136, 14, 13}}};
  std::size_t cpu_least_steps = 2;

  /// Several steps a pass pay if memory is the limit, and most of a tile is left at the end.
  std::size_t most_cost_per_byte = 4;
  std::size_t least_percent_left = 60;
  /// A tile that is nearly all halo is slower than reading the inputs directly.
  std::size_t most_cells_per_result = 16;
  std::size_t item_group = 128;

  /// From here on, blocks and tiles have no room for more than a few cells.
  std::size_t many_inputs = 8;
  std::size_t most_reads_per_input = 4;
  std::size_t widest_of_many = 16;
  std::size_t gpu_cells_group = 256;
  std::size_t cpu_cells_pack_bytes = 64;
};
constexpr Constants fixed;

const Parameter block_group{
    DeviceKind::gpu, "stencil.group", "work-items in a group", 128, {64, 128, 256}};
const Parameter block_rows{
    DeviceKind::gpu, "stencil.rows", "rows for each work-item in a Matrix", 4, {2, 4, 8}};
const Parameter narrow_rows{
    DeviceKind::gpu, "stencil.odd_rows", "the same where rows are not aligned", 10, {6, 8, 10, 16}};
const Parameter block_planes{
    DeviceKind::gpu, "stencil.planes", "planes for each work-item in a Volume", 4, {2, 4, 8}};
const Parameter narrow_planes{
    DeviceKind::gpu, "stencil.odd_planes", "the same where rows are not aligned", 3, {2, 3, 4, 6}};
const Parameter gpu_tile_group{DeviceKind::gpu,
                               "stencil.tile_group",
                               "work-items in a group with a tile",
                               128,
                               {64, 128, 256}};
const Parameter gpu_most_steps{
    DeviceKind::gpu, "stencil.steps", "the most steps in one pass", 6, {3, 4, 6, 8}};
const Parameter strip_steps{
    DeviceKind::gpu, "stencil.strip_steps", "steps in one pass in registers", 8, {4, 6, 8, 12}};
const Parameter portable_strip_steps{
    DeviceKind::gpu, "stencil.portable_steps", "the same without shuffles", 6, {4, 6, 8}};
const Parameter strips_per_unit{
    DeviceKind::gpu, "stencil.strips", "strips for each compute unit", 48, {16, 32, 48, 96}};
const Parameter cpu_pack_bytes{
    DeviceKind::cpu, "stencil.pack_bytes", "bytes in a pack", 128, {64, 128, 256}};
const Parameter cpu_box_rows{
    DeviceKind::cpu, "stencil.rows", "rows of a Matrix in a chunk", 64, {16, 64, 256}};
const Parameter cpu_steps_rows{DeviceKind::cpu,
                               "stencil.tile_rows",
                               "rows of a Matrix in a tile for several steps",
                               48,
                               {32, 48, 64, 88}};
const Parameter cpu_most_steps{
    DeviceKind::cpu, "stencil.steps", "the most steps in one pass", 8, {4, 6, 8, 12, 16}};

std::size_t bytes_of(const std::vector<const Type*>& types) {
  std::size_t bytes = 0;
  for (const Type* type : types) bytes += type->size;
  return bytes;
}

class Chooser {
 public:
  Chooser(const graph::Call& call, const Window& window, const runtime::Device& device)
      : function_(*call.function),
        window_(window),
        device_(device),
        gpu_(device.wants_gpu_shapes()),
        rank_index_(static_cast<std::size_t>(call.shape.rank) - 1),
        input_bytes_(bytes_of(function_.signature().inputs)),
        output_bytes_(bytes_of(function_.signature().results)),
        cost_(function_.common().effects.cost + 2 * window.reads.value_or(0)) {}

  std::optional<StencilLayout> cells() const {
    const std::size_t inputs = function_.signature().inputs.size();
    if (inputs < fixed.many_inputs || widest() > fixed.widest_of_many || !function_.is_pure() ||
        !window_.reads || *window_.reads > fixed.most_reads_per_input * inputs) {
      return std::nullopt;
    }
    if (gpu_) return StencilLayout{Kind::cells, group(fixed.gpu_cells_group)};
    return StencilLayout{
        Kind::cells, 1, {std::bit_floor(fixed.cpu_cells_pack_bytes / widest()), 1, 1}};
  }

  std::optional<StencilLayout> blocks() const {
    if (!gpu_ || !window_.reads) return std::nullopt;
    // The cells beside a pack are loaded one by one.
    if (*window_.reads > fixed.most_wide_block_reads && window_.halo.both(0) > 2)
      return std::nullopt;
    StencilLayout layout{Kind::blocks, group(block_group(device_))};
    if (rank_index_ == 1) {
      layout.block[1] = block_rows(device_);
      layout.narrow_block[1] = narrow_rows(device_);
    } else if (rank_index_ == 2) {
      layout.block = {1, fixed.volume_rows, block_planes(device_)};
      layout.narrow_block = {1, fixed.narrow_volume_rows, narrow_planes(device_)};
    }
    layout.lanes = std::min(layout.group, fixed.block_lanes[rank_index_]);
    layout.block[0] = std::clamp<std::size_t>(std::bit_floor(16 / widest()), 1, 8);
    if (!shrink(layout.block) || !shrink(layout.narrow_block)) return std::nullopt;
    return layout;
  }

  std::optional<StencilLayout> one_step_tiles() const {
    Axes given = (gpu_ ? fixed.gpu_tile : fixed.cpu_tile)[rank_index_];
    while (!fits(with_halo(given), input_bytes_)) {
      if (!halve(given)) return std::nullopt;
    }
    if (volume(with_halo(given)) > fixed.most_cells_per_result * volume(given)) return std::nullopt;
    StencilLayout layout = tiles(with_halo(given));
    if (gpu_ && function_.is_pure() && window_.reads && rank_index_ > 0 && output_bytes_ <= 16) {
      layout.block[1] = std::bit_floor(
          std::clamp<std::size_t>(fixed.most_block_cost / (cost_ + 1), 1, fixed.gpu_column));
      layout.block[1] = std::min(layout.block[1], divide_up(given[1], layout.group / layout.lanes));
    }
    if (layout.block[0] > 1) layout.rows_box = with_rows(fixed.cpu_rows_box, cpu_box_rows);
    return layout;
  }

  std::optional<StencilLayout> strips() const {
    // At a strip's rim, the function gets cells that were never neighbours.
    const rewriter::Effects& effects = function_.common().effects;
    const bool is_harmless = !effects.loops && !effects.indexes && !function_.common().checks;
    const bool is_near =
        std::ranges::max(window_.halo.before) <= 1 && std::ranges::max(window_.halo.after) <= 1;
    if (!gpu_ || group(fixed.strip_group) < fixed.strip_group || rank_index_ != 1 ||
        function_.signature().inputs.size() > 1 || input_bytes_ > fixed.widest_in_strips ||
        !is_harmless || !is_near || !waits_for_memory(std::max<std::size_t>(2 * input_bytes_, 8))) {
      return std::nullopt;
    }
    const bool by_warp = device_.traits().inline_ptx;
    StencilLayout layout{
        .kind = Kind::strips, .group = fixed.strip_group, .block = {fixed.strip_pack, 1, 1}};
    layout.lanes = by_warp ? 32 : layout.group;
    // The two sets of a strip's ends need an even number of steps.
    layout.steps = by_warp
                       ? strip_steps(device_) / divide_up(input_bytes_, 4)
                       : round_up(portable_strip_steps(device_) / divide_up(input_bytes_, 4), 2);
    layout.strips = strips_per_unit(device_) * device_.info().compute_units * 32 / layout.lanes;
    return layout;
  }

  std::optional<StencilLayout> many_step_tiles() const {
    const std::size_t cell_bytes = input_bytes_ + output_bytes_;
    if (!waits_for_memory(cell_bytes)) return std::nullopt;
    Axes tile =
        gpu_ ? fixed.gpu_steps_tile[rank_index_] : with_rows(fixed.cpu_steps_tile, cpu_steps_rows);
    while (!fits(tile, cell_bytes)) {
      if (!halve(tile)) return std::nullopt;
    }
    StencilLayout layout = tiles(tile);
    layout.steps = (gpu_ ? gpu_most_steps : cpu_most_steps)(device_);
    while (layout.steps > 0 &&
           100 * left_after(tile, layout.steps) < fixed.least_percent_left * volume(tile)) {
      --layout.steps;
    }
    if (layout.steps < (gpu_ ? fixed.gpu_least_steps : fixed.cpu_least_steps)) return std::nullopt;
    if (gpu_) {
      layout.block[1] = std::min(fixed.gpu_column, divide_up(tile[1], layout.group / layout.lanes));
    }
    return layout;
  }

  StencilLayout items() const { return {Kind::items, fixed.item_group}; }

 private:
  /// Whether several steps a pass are allowed, and pay.
  bool waits_for_memory(std::size_t cell_bytes) const {
    return function_.is_pure() && window_.reads && cost_ <= fixed.most_cost_per_byte * cell_bytes;
  }

  std::size_t group(std::size_t preferred) const {
    return std::bit_floor(std::min(preferred, device_.info().max_work_group_size));
  }

  Axes with_rows(const ByRank& sizes, const Parameter& matrix_rows) const {
    Axes cells = sizes[rank_index_];
    if (rank_index_ == 1) cells[1] = matrix_rows(device_);
    return cells;
  }

  std::size_t widest() const {
    std::size_t bytes = 1;
    for (const auto* types : {&function_.signature().inputs, &function_.signature().results}) {
      for (const Type* type : *types) bytes = std::max(bytes, type->size);
    }
    return bytes;
  }

  Axes with_halo(const Axes& cells) const { return with_margin(cells, window_.halo); }

  std::size_t left_after(Axes tile, std::size_t steps) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      tile[axis] -= std::min(tile[axis], steps * window_.halo.both(axis));
    }
    return volume(tile);
  }

  static bool is_at_most(const Axes& cells, std::size_t most) {
    return cells[0] <= most && cells[1] <= most && cells[2] <= most && volume(cells) <= most;
  }

  bool shrink(Axes& block) const {
    const std::size_t words = divide_up(std::max(input_bytes_, output_bytes_), 4);
    while (!is_at_most(with_halo(block), fixed.most_block_cells) ||
           volume(block) * words > fixed.most_block_words ||
           (volume(block) > 1 && volume(block) * cost_ > fixed.most_block_cost)) {
      std::size_t& longest =
          block[1] * block[2] == 1 ? block[0] : block[block[1] > block[2] ? 1 : 2];
      longest /= 2;
      if (longest == 0) return false;
    }
    return true;
  }

  bool fits(const Axes& tile, std::size_t cell_bytes) const {
    // The arrays of several inputs may need padding between them.
    const std::size_t room = std::min(device_.info().local_memory / 16 * 15,
                                      gpu_ ? fixed.gpu_local_bytes : fixed.cpu_local_bytes);
    return is_at_most(tile, room / cell_bytes);
  }

  StencilLayout tiles(const Axes& tile) const {
    StencilLayout layout{.kind = Kind::tiles, .tile = tile};
    if (gpu_) {
      layout.group = group(gpu_tile_group(device_));
      layout.lanes = rank_index_ == 0 ? layout.group : std::min<std::size_t>(layout.group, 32);
    } else if (function_.is_pure() && window_.reads) {
      layout.block[0] =
          std::clamp<std::size_t>(std::bit_floor(cpu_pack_bytes(device_) / widest()), 1, 64);
    }
    return layout;
  }

  const graph::Function& function_;
  const Window& window_;
  const runtime::Device& device_;
  bool gpu_;
  std::size_t rank_index_;
  std::size_t input_bytes_;
  std::size_t output_bytes_;
  std::size_t cost_;
};

}  // namespace

bool halve(Axes& cells) {
  std::size_t& longest = cells[0] > 4 * std::max(cells[1], cells[2]) || cells[1] * cells[2] == 1
                             ? cells[0]
                             : cells[cells[1] > cells[2] ? 1 : 2];
  longest /= 2;
  return longest > 0;
}

StencilLayout stencil_layout(const graph::Call& call, const Window& window,
                             const runtime::Device& device, bool iterating) {
  const Chooser chooser(call, window, device);
  if (call.runs_item_by_item()) return chooser.items();
  std::optional<StencilLayout> layout = chooser.cells();
  if (!layout && iterating) layout = chooser.strips();
  if (!layout && iterating) layout = chooser.many_step_tiles();
  if (!layout) layout = chooser.blocks();
  if (!layout) layout = chooser.one_step_tiles();
  return layout.value_or(chooser.items());
}

}  // namespace ossicle::skeletons
