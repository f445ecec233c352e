#include "all_pairs/tile.hpp"
#include "common/tiling.hpp"
#include "embedded/all_pairs_pack_cl.hpp"
#include "graph/fusion.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Call;
using graph::Launches;
using graph::Pipeline;
using storage::Part;

constexpr graph::KernelFile pack_kernel{"osc_pack", {&embedded::all_pairs_pack_cl}};

struct Constants {
  /// Blocks that are less deep would spend too long on reading and writing their totals.
  std::size_t least_depth = 256;
  std::size_t share_of_memory = 8;

  std::size_t gpu_scratch_bytes = std::size_t{256} << 20;
  std::size_t gpu_pack_group = 256;
  std::size_t gpu_pack_slice = 8;
  std::size_t gpu_pack_spread = 4;

  /// Small enough for the last cache.
  std::size_t cpu_scratch_bytes = std::size_t{16} << 20;
  std::size_t cpu_pack_panels = 16;
  std::size_t cpu_pack_slice = 64;
  /// In tiles.
  std::size_t cpu_patch_height = 16;
  std::size_t cpu_patch_width = 8;
  std::size_t cpu_patches_per_core = 4;
};
constexpr Constants fixed;

/// The most that is packed at a time.
struct Block {
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
};

/// The size of as few equal pieces as possible, each at most `most` and a multiple of `step`.
std::size_t piece(std::size_t count, std::size_t most, std::size_t step) {
  const std::size_t steps = std::max<std::size_t>(divide_up(count, step), 1);
  return divide_up(steps, divide_up(steps, std::max<std::size_t>(most / step, 1))) * step;
}

Block choose_block(const Pairs& pairs, const Part& part, const Tile& tile) {
  const DeviceInfo& info = part.device->info();
  const std::size_t bytes =
      std::min(part.device->wants_gpu_shapes() ? fixed.gpu_scratch_bytes : fixed.cpu_scratch_bytes,
               info.memory / fixed.share_of_memory);
  const std::size_t left = pairs.call.inputs[0].type->size;
  const std::size_t right = pairs.call.inputs[1].type->size;
  const std::size_t side_bytes =
      bytes / 2 / std::clamp<std::size_t>(pairs.depth(), 1, fixed.least_depth);
  const std::size_t rows = piece(pairs.rows(part), side_bytes / left, tile.rows.size());
  const std::size_t columns = piece(pairs.columns(), side_bytes / right, tile.columns.size());
  return {rows, columns, piece(pairs.depth(), bytes / (rows * left + columns * right), 1)};
}

/// An input as the packing kernel reads it. That kernel does not depend on the user's functions, so
/// it belongs to a call of its own.
class Packer {
 public:
  Packer(const Call& call, std::size_t input)
      : call_(stand_in(call, call.inputs[input])), pipeline_(call_, call_.inputs[0]) {}

  static const std::shared_ptr<const graph::Function>& function() {
    static const auto* const none = new auto(std::make_shared<const graph::Function>("AllPairs"));
    return *none;
  }

  /// A block of an input, whose element k of a line is `first + line * line_step + k * depth_step`.
  struct Lines {
    std::size_t first;
    std::size_t count;
    std::size_t depth;
    std::size_t line_step;
    std::size_t depth_step;
  };

  void pack(Launches& launches, const Part& part, const Lines& lines, const Tile::Side& side,
            graph::Value& panels) const {
    if (lines.depth == 0) return;
    const bool gpu = part.device->wants_gpu_shapes();
    const std::size_t slice = gpu ? fixed.gpu_pack_slice : fixed.cpu_pack_slice;
    const std::size_t group =
        add_grouped(launches, part, {&pack_kernel, &call_, &pipeline_, 1, {{"OSC_SLICE", slice}}},
                    gpu ? fixed.gpu_pack_group : 1);
    const std::size_t spread =
        gpu && lines.depth_step == 1 && lines.depth >= slice ? fixed.gpu_pack_spread : 1;
    const std::size_t span = gpu ? group : fixed.cpu_pack_panels * side.size();
    const std::size_t across = divide_up(round_up(lines.count, side.size()) * spread, span);
    graph::Launch& launch = launches.back();
    launch.buffer(&panels, {0, panels.storage.capacity()}, Access::overwrite);
    for (const std::size_t number : {lines.first, lines.count, lines.depth, lines.line_step,
                                     lines.depth_step, side.size(), across}) {
      launch.number(number);
    }
    gpu ? launch.number(side.items).number(side.run).number(spread) : launch.number(span);
    launch.grid(across * divide_up(lines.depth, slice * spread), group);
  }

  void commit() const { pipeline_.commit(); }

 private:
  static Call stand_in(const Call& call, graph::Operand input) {
    Call packing;
    packing.function = function();
    packing.devices = call.devices;
    input.parameter.reset();
    packing.inputs.push_back(std::move(input));
    return packing;
  }

  Call call_;
  Pipeline pipeline_;
};

/// One device's work: for each block, pack both inputs and fold them into the result.
struct Plan {
  Plan(const Pairs& pairs, const Part& part, const Tile& tile)
      : pairs(pairs),
        part(part),
        tile(tile),
        block(choose_block(pairs, part, tile)),
        left_panels(scratch(0, block.rows, tile.rows)),
        right_panels(scratch(1, block.columns, tile.columns)) {}

  /// With room for a step that is fetched past the end.
  std::shared_ptr<graph::Value> scratch(std::size_t input, std::size_t lines,
                                        const Tile::Side& side) const {
    return graph::Value::make(*pairs.call.inputs[input].type,
                              lines * block.depth + side.size() * tile.depth);
  }

  void add(Launches& launches, const Packer& left, const Packer& right) const {
    const std::size_t n = pairs.rows(part);
    const std::size_t d = pairs.depth();
    const std::size_t m = pairs.columns();
    for (std::size_t column = 0; column < m; column += block.columns) {
      const std::size_t columns = std::min(block.columns, m - column);
      // Without any depth, there is still the start value to store.
      for (std::size_t k = 0; k < d || k == 0; k += block.depth) {
        const std::size_t depth = std::min(block.depth, d - k);
        right.pack(launches, {part.device, {0, d * m}}, {k * m + column, columns, depth, 1, m},
                   tile.columns, *right_panels);
        for (std::size_t row = 0; row < n; row += block.rows) {
          const std::size_t rows = std::min(block.rows, n - row);
          left.pack(launches, {part.device, pairs.elements(part, d)},
                    {row * d + k, rows, depth, d, 1}, tile.rows, *left_panels);
          fold(launches, row * m + column, {rows, columns, depth}, k > 0);
        }
      }
    }
  }

  /// A block that `resumes` goes on from the totals that the one before it left in the result.
  void fold(Launches& launches, std::size_t corner, const Block& size, bool resumes) const {
    graph::Launch& launch = launches.emplace_back(part, tile.spec(pairs, *part.device));
    for (graph::Value* panels : {left_panels.get(), right_panels.get()}) {
      launch.buffer(panels, {0, panels->storage.capacity()}, Access::read);
    }
    launch.buffer(pairs.result, pairs.elements(part, pairs.columns()), Access::overwrite);
    for (const std::size_t number :
         {corner, pairs.columns(), size.rows, size.columns, size.depth}) {
      launch.number(number);
    }
    launch.number(resumes ? 1 : 0);

    const std::size_t down = divide_up(size.rows, tile.rows.size());
    const std::size_t across = divide_up(size.columns, tile.columns.size());
    if (part.device->wants_gpu_shapes()) {
      launch.number(across).grid(down * across, tile.group());
      return;
    }
    std::size_t height = fixed.cpu_patch_height;
    std::size_t width = fixed.cpu_patch_width;
    const auto patches = [&] { return divide_up(down, height) * divide_up(across, width); };
    const std::size_t busy = part.device->info().compute_units * fixed.cpu_patches_per_core;
    while (patches() < busy && height * width > 1) (height > width ? height : width) /= 2;
    launch.number(divide_up(across, width))
        .number(height * tile.rows.size())
        .number(width * tile.columns.size())
        .grid(patches(), 1);
  }

  const Pairs& pairs;
  Part part;
  Tile tile;
  Block block;
  std::shared_ptr<graph::Value> left_panels;
  std::shared_ptr<graph::Value> right_panels;
};

void store_unpackable(const Call& call) {
  graph::Value* right = call.inputs[1].value.get();
  // Each device would compute it anew, and might round differently.
  if (right != nullptr && call.partition.size() > 1) {
    graph::store(*right, " is needed whole on each device of ", call);
  }
  for (const graph::Operand& input : call.inputs) {
    if (input.value && input.value->recipe &&
        input.value->recipe->call.function->options() != Packer::function()->options()) {
      graph::store(*input.value, " has build options, unlike the packing of ", call);
    }
  }
}

}  // namespace

bool run_tiled(const Pairs& pairs) {
  const Call& call = pairs.call;
  // A tile at the edge computes some pairs more than once.
  if (!call.second || !call.function->is_pure() || !call.second->is_pure()) return false;
  std::vector<Plan> plans;
  for (const Part& part : call.partition) {
    const std::optional<Tile> tile = choose_tile(pairs, part);
    if (!tile) return false;
    plans.emplace_back(pairs, part, *tile);
  }

  store_unpackable(call);
  const Packer left(call, 0);
  const Packer right(call, 1);
  Launches launches;
  for (const Plan& plan : plans) plan.add(launches, left, right);
  launches.run();
  left.commit();
  right.commit();
  return true;
}

}  // namespace ossicle::skeletons
