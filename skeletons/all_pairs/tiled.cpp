#include "all_pairs/packer.hpp"
#include "all_pairs/thin.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Call;
using graph::Launches;
using storage::Part;

struct Constants {
  /// Blocks that are less deep would spend too long on reading and writing their totals.
  std::size_t least_depth = 256;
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
  const std::size_t bytes = panel_bytes(*part.device);
  const std::size_t left = pairs.call.inputs[0].type->size;
  const std::size_t right = pairs.call.inputs[1].type->size;
  const std::size_t side_bytes =
      bytes / 2 / std::clamp<std::size_t>(pairs.depth(), 1, fixed.least_depth);
  const std::size_t rows = piece(pairs.rows(part), side_bytes / left, tile.rows.size());
  const std::size_t columns = piece(pairs.columns(), side_bytes / right, tile.columns.size());
  return {rows, columns, piece(pairs.depth(), bytes / (rows * left + columns * right), 1)};
}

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

  /// Builds the kernels that `add` would need.
  void build(const Packer& left) const {
    Launches unused;
    left.pack(unused, {part.device, pairs.elements(part, pairs.depth())}, {}, tile.rows,
              *left_panels);
    unused.emplace_back(part, tile.spec(pairs, *part.device));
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
  Thin thin(pairs);
  for (const Plan& plan : plans) {
    thin.add(launches, plan.part, right) ? plan.build(left) : plan.add(launches, left, right);
  }
  launches.run();
  left.commit();
  right.commit();
  return true;
}

}  // namespace ossicle::skeletons
