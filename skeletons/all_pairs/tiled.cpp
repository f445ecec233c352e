#include <list>

#include "all_pairs/packer.hpp"
#include "all_pairs/thin.hpp"
#include "schedule/chunks.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Call;
using graph::Launches;
using graph::Pipeline;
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

bool takes_right_in_blocks(const Call& call) {
  return graph::chunking() != graph::Chunking::none && has_large_right(call);
}

Block choose_block(const Pairs& pairs, const Part& part, const Tile& tile) {
  const std::size_t bytes = panel_bytes(*part.device);
  const std::size_t left = pairs.call.inputs[0].type->size;
  const std::size_t right = pairs.call.inputs[1].type->size;
  const std::size_t side_bytes =
      bytes / 2 / std::clamp<std::size_t>(pairs.depth(), 1, fixed.least_depth);
  const std::size_t rows = piece(pairs.rows(part), side_bytes / left, tile.rows.size());
  const std::size_t columns = piece(pairs.columns(), side_bytes / right, tile.columns.size());
  std::size_t depth = bytes / (rows * left + columns * right);
  if (takes_right_in_blocks(pairs.call)) {
    depth = std::min(
        depth, std::min(bytes, part.device->info().max_allocation) / (pairs.columns() * right));
  }
  return {rows, columns, piece(pairs.depth(), depth, 1)};
}

/// One device's work: for each block, pack both inputs and fold them into the result.
struct Plan {
  Plan(const Pairs& pairs, const Part& part, const Tile& tile)
      : pairs(pairs),
        part(part),
        tile(tile),
        block(choose_block(pairs, part, tile)),
        left_panels(scratch(0, block.rows, tile.rows)),
        right_panels(scratch(1, block.columns, tile.columns)) {
    if (block.depth >= pairs.depth()) return;
    const auto is_given = [](const Pipeline::Sink& sink) {
      return sink.from.kind == Pipeline::Port::Kind::given;
    };
    const auto kept = std::ranges::find_if(pairs.store.sinks, is_given);
    const Range own = pairs.elements(part, pairs.columns());
    earlier = kept != pairs.store.sinks.end()
                  ? kept->value->shared_from_this()
                  : graph::Value::make(*pairs.call.function->signature().results[0], own.end, own);
    unfinished = Pipeline::storing(earlier.get());
  }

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
        const Range read =
            takes_right_in_blocks(pairs.call) ? Range{k * m, (k + depth) * m} : Range{0, d * m};
        right.pack(launches, {part.device, read},
                   {k * m + column - read.begin, columns, depth, 1, m}, tile.columns,
                   *right_panels);
        for (std::size_t row = 0; row < n; row += block.rows) {
          const std::size_t rows = std::min(block.rows, n - row);
          left.pack(launches, {part.device, pairs.elements(part, d)},
                    {row * d + k, rows, depth, d, 1}, tile.rows, *left_panels);
          fold(launches, row * m + column, {rows, columns, depth}, k);
        }
      }
    }
  }

  /// A block goes on from the totals of the `done` elements of each line before it.
  void fold(Launches& launches, std::size_t corner, const Block& size, std::size_t done) const {
    graph::KernelSpec spec = tile.spec(pairs, part);
    if (done + size.depth < pairs.depth()) spec.store.hook = &unfinished;
    graph::Launch& launch = launches.emplace_back(part, spec);
    // Every block but the first passes on what checks have found in the blocks before it.
    launch.buffer("left", left_panels.get(), {0, left_panels->storage.capacity()}, Access::read)
        .buffer("right", right_panels.get(), {0, right_panels->storage.capacity()}, Access::read)
        .buffer("earlier", corner + done > 0 ? earlier.get() : nullptr, spec.store.range,
                Access::update)
        .number("corner", corner)
        .number("pitch", pairs.columns())
        .number("rows", size.rows)
        .number("columns", size.columns)
        .number("depth", size.depth)
        .number("resumes", done > 0 ? 1 : 0);

    const std::size_t down = divide_up(size.rows, tile.rows.size());
    const std::size_t across = divide_up(size.columns, tile.columns.size());
    if (part.device->wants_gpu_shapes()) {
      launch.number("across", across).grid(down * across, tile.group());
      return;
    }
    std::size_t height = fixed.cpu_patch_height;
    std::size_t width = fixed.cpu_patch_width;
    const auto patches = [&] { return divide_up(down, height) * divide_up(across, width); };
    const std::size_t busy = part.device->info().compute_units * fixed.cpu_patches_per_core;
    while (patches() < busy && height * width > 1) (height > width ? height : width) /= 2;
    launch.number("across", divide_up(across, width))
        .number("height", height * tile.rows.size())
        .number("width", width * tile.columns.size())
        .grid(patches(), 1);
  }

  const Pairs& pairs;
  Part part;
  Tile tile;
  Block block;
  std::shared_ptr<graph::Value> left_panels;
  std::shared_ptr<graph::Value> right_panels;
  /// If there are several blocks in depth: the totals so far, and the hook for all but the last.
  std::shared_ptr<graph::Value> earlier;
  Pipeline unfinished;
};

}  // namespace

bool has_large_right(const Call& call) {
  const graph::Operand& right = call.inputs[1];
  return graph::is_too_large_for_table(call, right.shape.size() * right.type->size);
}

bool run_tiled(const Pairs& pairs) {
  const Call& call = pairs.call;
  const Packer left(call, 0);
  const Packer right(call, 1);
  Launches launches;
  Thin thin(pairs);
  std::list<Plan> plans;
  for (const Part& part : pairs.parts) {
    if (thin.add(launches, part, right)) continue;
    const std::optional<Tile> tile = choose_tile(pairs, part);
    if (!tile) return false;
    plans.emplace_back(pairs, part, *tile).add(launches, left, right);
  }
  launches.run();
  return true;
}

}  // namespace ossicle::skeletons
