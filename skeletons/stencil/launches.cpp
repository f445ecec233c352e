#include "stencil/launches.hpp"

#include <bit>

#include "common/tiling.hpp"
#include "embedded/folds_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/stencil_blocks_cl.hpp"
#include "embedded/stencil_cells_cpu_cl.hpp"
#include "embedded/stencil_cells_gpu_cl.hpp"
#include "embedded/stencil_common_cl.hpp"
#include "embedded/stencil_direct_cl.hpp"
#include "embedded/stencil_items_cl.hpp"
#include "embedded/stencil_row_cl.hpp"
#include "embedded/stencil_rows_cl.hpp"
#include "embedded/stencil_strips_cl.hpp"
#include "embedded/stencil_tile_cl.hpp"
#include "embedded/stencil_tile_cpu_cl.hpp"
#include "embedded/stencil_tile_gpu_cl.hpp"
#include "embedded/stencil_tile_steps_cl.hpp"
#include "embedded/window_cl.hpp"

namespace ossicle::skeletons {
namespace {

using graph::KernelFile;
using graph::KernelSpec;
using graph::Launch;

/// `folding` is what folds.cl needs on this kind of device.
constexpr KernelFile stencil_kernel(const std::string_view* folding,
                                    std::initializer_list<const std::string_view*> texts,
                                    std::initializer_list<const char*> numbers) {
  KernelFile file{
      "osc_stencil",
      {&embedded::window_cl, folding, &embedded::folds_cl, &embedded::stencil_common_cl},
      {},
      {"columns", "rows", "planes", "first", "first_slab", "end_slab"}};
  std::ranges::copy(texts, file.texts.begin() + 4);
  std::ranges::copy(numbers, file.numbers.begin() + 6);
  return file;
}
constexpr const std::string_view* on_gpu = &embedded::shuffle_cl;
constexpr const std::string_view* on_cpu = &embedded::lanes_cl;

constexpr KernelFile blocks_kernel =
    stencil_kernel(on_gpu, {&embedded::stencil_blocks_cl}, {"across", "down", "width_bits"});
constexpr KernelFile gpu_tile_kernel = stencil_kernel(
    on_gpu,
    {&embedded::stencil_tile_cl, &embedded::stencil_tile_gpu_cl, &embedded::stencil_tile_steps_cl},
    {"across", "down", "wide", "tall", "deep", "streams", "step_count"});
constexpr KernelFile cpu_tile_kernel =
    stencil_kernel(on_cpu,
                   {&embedded::stencil_tile_cl, &embedded::stencil_row_cl,
                    &embedded::stencil_tile_cpu_cl, &embedded::stencil_tile_steps_cl},
                   {"across", "down", "wide", "tall", "deep", "streams", "step_count"});
constexpr KernelFile strips_kernel = stencil_kernel(on_gpu, {&embedded::stencil_strips_cl},
                                                    {"across", "down", "tall", "step_count"});
constexpr KernelFile rows_kernel = stencil_kernel(
    on_cpu, {&embedded::stencil_direct_cl, &embedded::stencil_row_cl, &embedded::stencil_rows_cl},
    {"across", "down", "wide", "tall", "deep"});
constexpr KernelFile gpu_cells_kernel = stencil_kernel(
    on_gpu, {&embedded::stencil_direct_cl, &embedded::stencil_cells_gpu_cl}, {"count"});
constexpr KernelFile cpu_cells_kernel = stencil_kernel(
    on_cpu, {&embedded::stencil_direct_cl, &embedded::stencil_cells_cpu_cl}, {"count", "share"});
constexpr KernelFile items_kernel =
    stencil_kernel(on_cpu, {&embedded::stencil_direct_cl, &embedded::stencil_items_cl},
                   {"across", "down", "skipped"});

constexpr const char* halo_names[3][2] = {
    {"OSC_LEFT", "OSC_RIGHT"}, {"OSC_UP", "OSC_DOWN"}, {"OSC_FRONT", "OSC_BACK"}};
constexpr const char* reach_names[3][2] = {{"OSC_REACH_LEFT", "OSC_REACH_RIGHT"},
                                           {"OSC_REACH_UP", "OSC_REACH_DOWN"},
                                           {"OSC_REACH_FRONT", "OSC_REACH_BACK"}};

// A strip loads two further rows for each step.
constexpr std::size_t least_strip_rows = 8;
constexpr std::size_t most_strip_rows = 4096;
constexpr std::size_t rows_for_step = 8;
// About so many sets of strips follow each other on a device.
constexpr std::size_t strip_waves = 3;
// With this many cells for each compute unit, larger groups leave none idle.
constexpr std::size_t gpu_plenty_of_cells = 65536;
// Fewer cells than this are not worth waking another core for.
constexpr std::size_t cpu_least_cells = 16384;
// The ends of a tile's row go through the cache, and hold up the stores that go past it.
constexpr std::size_t cpu_least_streamed_row = 4096;
// For many inputs: the fewest cells for a core.
constexpr std::size_t cpu_least_share = 2048;

Axes groups_for(const Axes& cells, const Axes& each) {
  return {divide_up(cells[0], each[0]), divide_up(cells[1], each[1]), divide_up(cells[2], each[2])};
}

class Planner {
 public:
  Planner(graph::Launches& launches, const StencilPass& pass, const StencilLayout& layout,
          const Piece& piece, const graph::Pipeline& pipeline, Range range)
      : launches_(launches),
        pass_(pass),
        layout_(layout),
        piece_(piece),
        pipeline_(pipeline),
        source_{piece.part.device, range},
        shape_(pass.call.shape),
        cells_(cells_of(shape_, piece)) {}

  void blocks() {
    const bool is_aligned = shape_.rank == 1 || shape_.columns % layout_.block[0] == 0;
    Axes block = is_aligned ? layout_.block : layout_.narrow_block;
    // For folds in order, the cells of a group and of its work-items follow each other.
    const bool is_ordered = pass_.store.has_ordered_folds();
    if (is_ordered) block[1] = 1;
    // Each group ends by joining its totals, so small ones do that too often.
    const bool is_small = is_aligned && shape_.rank == 2 && block[0] * block[1] <= 16 &&
                          pipeline_.results.size() == 1 && pass_.window.halo.both(1) <= 2;
    if (!is_ordered && !pass_.store.folds.empty() && is_small && has_plenty()) block[1] *= 2;
    KernelSpec kernel = spec(blocks_kernel, block[0]);
    kernel.defines.insert(kernel.defines.end(),
                          {{"OSC_BLOCK_Y", block[1]}, {"OSC_BLOCK_Z", block[2]}});
    const std::size_t group = add_grouped(launches_, source_, kernel, layout_.group);
    const std::size_t in_a_row = divide_up(cells_[0], block[0]);
    std::size_t lanes =
        std::min(is_ordered && shape_.rank > 1 ? std::bit_ceil(in_a_row) : layout_.lanes, group);
    // Narrower groups, while they leave clearly fewer work-items idle.
    while (shape_.rank > 1 && lanes > 1 && !is_ordered &&
           8 * round_up(in_a_row, lanes / 2) < 7 * round_up(in_a_row, lanes))
      lanes /= 2;
    bind_grid(launches_.back());
    cover(launches_.back(), {lanes * block[0], group / lanes * block[1], block[2]}, group)
        .number("width_bits", static_cast<std::uint64_t>(std::countr_zero(lanes)));
  }

  void tiles() {
    const bool gpu = source_.device->wants_gpu_shapes();
    KernelSpec kernel = spec(gpu ? gpu_tile_kernel : cpu_tile_kernel, gpu ? 1 : layout_.block[0]);
    kernel.defines.insert(kernel.defines.end(),
                          {{"OSC_TILE_X", layout_.tile[0]},
                           {"OSC_TILE_Y", layout_.tile[1]},
                           {"OSC_TILE_Z", layout_.tile[2]},

                           {"OSC_BLOCK_Y", layout_.block[1]},
                           {"OSC_LANES", layout_.lanes},
                           {"OSC_STEPS", layout_.steps},
                           {"OSC_OUTPUTS", pass_.call.function->signature().results.size()}});
    const std::size_t group = add_grouped(launches_, source_, kernel, layout_.group);
    Axes given = layout_.tile;
    for (std::size_t axis = 0; axis < 3; ++axis)
      given[axis] -= pass_.steps * pass_.window.halo.both(axis);
    // Tiles then begin on whole lines of the cache.
    const std::size_t step = gpu ? 8 : layout_.block[0];
    if (given[0] >= 8 * step) given[0] -= given[0] % step;
    bind_grid(launches_.back());
    const std::size_t row_bytes = cells_[0] * pass_.call.function->signature().results[0]->size;
    cover_with_tiles(launches_.back(), given, group)
        .number("streams", row_bytes >= cpu_least_streamed_row ? 1 : 0)
        .number("step_count", pass_.steps);
  }

  void strips() {
    const std::size_t pack = layout_.block[0];
    const std::size_t margin = round_up(layout_.steps, pack);
    KernelSpec kernel = spec(strips_kernel, pack);
    kernel.defines.insert(
        kernel.defines.end(),
        {{"OSC_GROUP", layout_.group},
         {"OSC_SMALL", 1},
         {"OSC_ON_CARD", source_.device->info().kind == DeviceKind::gpu ? 1U : 0U},
         {"OSC_STEPS", layout_.steps},
         {"OSC_MARGIN", margin},
         {"OSC_ALIGNED", shape_.columns % pack == 0 ? 1U : 0U}});
    const std::size_t across = divide_up(cells_[0], layout_.lanes * pack - 2 * margin);
    const std::size_t bands = std::max<std::size_t>(layout_.strips / across, 1);
    // Short strips compute much twice, so then there are only enough to fill the device once.
    const std::size_t worthwhile = std::min(rows_for_step * layout_.steps,
                                            divide_up(cells_[1], divide_up(bands, strip_waves)));
    const std::size_t tall = std::clamp(std::max(divide_up(cells_[1], bands), worthwhile),
                                        least_strip_rows, most_strip_rows);
    const std::size_t down = divide_up(cells_[1], tall);
    Launch& launch = launches_.emplace_back(source_, kernel);
    bind_grid(launch);
    launch.number("across", across)
        .number("down", down)
        .number("tall", tall)
        .number("step_count", pass_.steps);
    launch.grid(divide_up(layout_.lanes * across * down, layout_.group), layout_.group);
  }

  void rows(Axes box) {
    if (pass_.store.has_ordered_folds() && shape_.rank > 1) box[0] = shape_.columns;
    add_grouped(launches_, source_, direct_spec(rows_kernel, layout_.block[0]), 1);
    bind_grid(launches_.back());
    cover_with_tiles(launches_.back(), box, 1);
  }

  void cells() {
    const bool gpu = source_.device->wants_gpu_shapes();
    const std::size_t pack = layout_.block[0];
    KernelSpec kernel = direct_spec(gpu ? gpu_cells_kernel : cpu_cells_kernel, pack);
    const bool is_amd = source_.device->traits().vendor == runtime::Vendor::amd;
    if (!gpu) kernel.defines.push_back({"OSC_WAITS_IF_MASKED", is_amd ? 1U : 0U});
    const std::size_t group = add_grouped(launches_, source_, kernel, layout_.group);
    Launch& launch = launches_.back();
    bind_grid(launch);
    const std::size_t count = cells_[0] * cells_[1] * cells_[2];
    launch.number("count", count);
    if (gpu) {
      launch.grid(divide_up(count, group), group);
      return;
    }
    const std::size_t share = cpu_chunk({source_.device, {0, count}}, pack, cpu_least_share, 8);
    launch.number("share", share).grid(divide_up(count + pack, share), 1);
  }

  void items() {
    const bool items = pass_.call.runs_item_by_item();
    KernelSpec kernel = direct_spec(items_kernel, 1);
    kernel.defines.push_back({"OSC_ITEMS", items ? 1U : 0U});
    const std::size_t group = add_grouped(launches_, source_, kernel, layout_.group);
    Launch launch = launches_.back();
    launches_.pop_back();
    bind_grid(launch);
    const std::size_t rest = items ? cells_[0] % group : 0;
    const std::size_t skipped = cells_[0] -= rest;
    if (skipped > 0)
      cover(launches_.emplace_back(launch), {group, 1, 1}, group).number("skipped", 0);
    cells_[0] = rest;
    if (rest > 0)
      cover(launches_.emplace_back(launch), {rest, 1, 1}, rest).number("skipped", skipped);
  }

 private:
  bool has_plenty() const {
    return cells_[0] * cells_[1] >= source_.device->info().compute_units * gpu_plenty_of_cells;
  }

  KernelSpec spec(const KernelFile& file, std::size_t pack) const {
    const std::size_t slab = shape_.slab_size();
    return {.file = &file,
            .call = &pass_.call,
            .load = &pipeline_,
            .pack = pack,
            .defines = defines_for(shape_, pass_.window),
            .store = {&pass_.store,
                      {piece_.slabs.begin * slab, piece_.slabs.end * slab},
                      piece_.part.range},
            .fills = pass_.fills,
            .glue = pass_.glue};
  }

  KernelSpec direct_spec(const KernelFile& file, std::size_t pack) const {
    KernelSpec kernel = spec(file, pack);
    kernel.reads_buffers = true;
    return kernel;
  }

  Launch& bind_grid(Launch& launch) const { return bind_piece(launch, shape_, piece_); }

  Launch& cover(Launch& launch, const Axes& each, std::size_t group) const {
    return cover_piece(launch, cells_, each, group);
  }

  /// Also sets `wide`, `tall` and `deep`.
  Launch& cover_with_tiles(Launch& launch, Axes each, std::size_t group) const {
    if (!source_.device->wants_gpu_shapes()) share_among_cores(each);
    return cover(launch, each, group)
        .number("wide", each[0])
        .number("tall", each[1])
        .number("deep", each[2]);
  }

  /// Makes tiles thinner until every core has some.
  void share_among_cores(Axes& given) const {
    const std::size_t wanted = 2 * source_.device->info().compute_units;
    std::size_t& thickness = given[static_cast<std::size_t>(shape_.rank) - 1];
    while (shape_.rank > 1 && thickness > 1) {
      const Axes groups = groups_for(cells_, given);
      const std::size_t tiles = groups[0] * groups[1] * groups[2];
      if (tiles >= wanted ||
          cells_[0] * cells_[1] * cells_[2] * pass_.steps < 2 * tiles * cpu_least_cells)
        return;
      thickness /= 2;
    }
  }

  graph::Launches& launches_;
  const StencilPass& pass_;
  const StencilLayout& layout_;
  const Piece& piece_;
  const graph::Pipeline& pipeline_;
  storage::Part source_;
  const graph::Shape& shape_;
  Axes cells_;
};

}  // namespace

SmallVector<graph::Define, 8> defines_for(const graph::Shape& shape, const Window& window) {
  SmallVector<graph::Define, 8> defines;
  defines.reserve(24);
  defines = {{"OSC_RANK", static_cast<std::size_t>(shape.rank)},
             {"OSC_BORDER", static_cast<std::size_t>(window.border)},
             {"OSC_CHECKED", window.checked ? 1U : 0U}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    defines.insert(defines.end(), {{halo_names[axis][0], window.halo.before[axis]},
                                   {halo_names[axis][1], window.halo.after[axis]},
                                   {reach_names[axis][0], window.reach.before[axis]},
                                   {reach_names[axis][1], window.reach.after[axis]}});
  }
  return defines;
}

Axes cells_of(const graph::Shape& shape, const Piece& piece) {
  Axes cells{shape.columns, shape.rows, shape.planes};
  cells[static_cast<std::size_t>(shape.rank) - 1] = piece.slabs.size();
  return cells;
}

Launch& bind_piece(Launch& launch, const graph::Shape& shape, const Piece& piece) {
  return launch.number("columns", shape.columns)
      .number("rows", shape.rows)
      .number("planes", shape.planes)
      .number("first", piece.reads.begin * shape.slab_size())
      .number("first_slab", piece.slabs.begin)
      .number("end_slab", piece.slabs.end);
}

Launch& cover_piece(Launch& launch, const Axes& cells, const Axes& each, std::size_t group) {
  const Axes groups = groups_for(cells, each);
  return launch.number("across", groups[0]).number("down", groups[1]).grid(volume(groups), group);
}

bool takes_folds(const StencilLayout& layout, const graph::Call& call,
                 const runtime::Device& device, bool is_stored, const graph::FoldDemands& demands) {
  // In a Volume, blocks that keep the order would share too few reads.
  if (layout.kind == StencilLayout::Kind::blocks) return !demands.ordered || call.shape.rank < 3;
  if (layout.kind != StencilLayout::Kind::tiles) return layout.kind == StencilLayout::Kind::cells;
  if (!device.wants_gpu_shapes()) {
    return !demands.ordered || call.shape.rank <= (layout.rows_box && is_stored ? 2 : 1);
  }
  std::size_t bytes =
      (device.traits().inline_ptx ? divide_up(layout.group, 32) : layout.group) * demands.bytes;
  for (const graph::Operand& input : call.inputs) {
    bytes += round_up(layout.tile[0] * layout.tile[1] * layout.tile[2] * input.type->size, 128);
  }
  return !demands.ordered && bytes <= device.info().local_memory;
}

void add_stencil_launches(graph::Launches& launches, const StencilPass& pass,
                          const StencilLayout& layout, const Piece& piece,
                          const graph::Pipeline& pipeline, Range range) {
  Planner planner(launches, pass, layout, piece, pipeline, range);
  switch (layout.kind) {
    case StencilLayout::Kind::blocks:
      return planner.blocks();
    case StencilLayout::Kind::tiles:
      return layout.rows_box && pipeline.only_reads() ? planner.rows(*layout.rows_box)
                                                      : planner.tiles();
    case StencilLayout::Kind::strips:
      return planner.strips();
    case StencilLayout::Kind::cells:
      return planner.cells();
    case StencilLayout::Kind::items:
      return planner.items();
  }
}

}  // namespace ossicle::skeletons
