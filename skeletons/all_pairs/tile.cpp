#include "all_pairs/tile.hpp"

#include <bit>

#include "embedded/all_pairs_cpu_cl.hpp"
#include "embedded/all_pairs_fold_cl.hpp"
#include "embedded/all_pairs_gpu_cl.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using tuning::Parameter;

constexpr graph::KernelFile gpu_kernel{
    "osc_all_pairs",
    {&embedded::all_pairs_fold_cl, &embedded::all_pairs_gpu_cl},
    {"left", "right", "earlier"},
    {"corner", "pitch", "rows", "columns", "depth", "resumes", "across"}};
constexpr graph::KernelFile cpu_kernel{
    "osc_all_pairs",
    {&embedded::all_pairs_fold_cl, &embedded::all_pairs_cpu_cl},
    {"left", "right", "earlier"},
    {"corner", "pitch", "rows", "columns", "depth", "resumes", "across", "height", "width"}};

/// A tile for small elements and cheap functions, and its speed on a full device.
struct Candidate {
  Tile tile;
  double speed;
};

/// The simple operations that are unrolled for one k, and for a step through local memory.
struct Unrolling {
  std::size_t tile;
  std::size_t step;
};

struct Constants {
  /// Larger elements do not stay in registers, so a tile would gain nothing.
  std::size_t largest_element = 64;
  Unrolling unrolling{640, 4096};
  /// For GPU shapes on other devices, whose compilers take seconds over so much code with barriers.
  Unrolling stand_in_unrolling{32, 64};
  /// A read from an extra container, in simple operations.
  std::size_t look_up_cost = 16;

  std::size_t gpu_least_group = 64;
  std::size_t gpu_total_bytes = 512;
  std::size_t gpu_operand_bytes = 192;
  std::size_t gpu_local_bytes = 32768;

  /// Panels take at most this part of a device's memory, and on a CPU fit the last cache.
  std::size_t panel_share = 8;
  std::size_t gpu_panel_bytes = std::size_t{256} << 20;
  std::size_t cpu_panel_bytes = std::size_t{16} << 20;
};
constexpr Constants fixed;

const Parameter gpu_down{
    DeviceKind::gpu, "all_pairs.down", "work-items down a large tile", 8, {8, 16}};
const Parameter gpu_across{
    DeviceKind::gpu, "all_pairs.across", "work-items across a large tile", 16, {8, 16, 32}};
const Parameter gpu_depth{
    DeviceKind::gpu, "all_pairs.depth", "elements of a line in local memory", 16, {4, 8, 16}};
// The defaults take half of AVX2's registers: the compiler keeps an element of each row in one of
// the others.
const Parameter cpu_rows{DeviceKind::cpu, "all_pairs.rows", "rows in a tile", 4, {2, 4, 6, 8}};
const Parameter cpu_columns{
    DeviceKind::cpu, "all_pairs.columns", "4-byte columns in a tile", 16, {8, 16, 32, 64}};

/// What a tile's size depends on.
struct Demands {
  explicit Demands(const graph::Call& call)
      : left(call.inputs[0].type->size),
        right(call.inputs[1].type->size),
        total(call.function->signature().results[0]->size),
        cost(std::max<std::size_t>(
            call.function->common().effects.cost + call.second->common().effects.cost, 2)) {
    for (const graph::Extra& extra : call.extras) {
      if (extra.kind == graph::Extra::Kind::container) cost += fixed.look_up_cost;
    }
  }

  std::size_t left;
  std::size_t right;
  std::size_t total;
  std::size_t cost;
};

/// The small one is for results that are thin, or too few to keep the device busy.
std::array<Candidate, 2> gpu_tiles(const runtime::Device& device) {
  const std::size_t depth = gpu_depth(device);
  return {{{{{16, 4}, {16, 4}, depth}, 0.85},
           {{{gpu_down(device), 8}, {gpu_across(device), 8}, depth}, 1}}};
}

Tile cpu_tile(const Demands& demands, const runtime::Device& device) {
  Tile tile{{1, cpu_rows(device)}, {1, cpu_columns(device)}};
  const std::size_t fitting =
      std::min(4 * tile.columns.lines / std::max(demands.right, demands.total),
               fixed.unrolling.tile / demands.cost);
  tile.columns.lines = std::clamp<std::size_t>(std::bit_floor(fitting), 1, tile.columns.lines);
  tile.rows.lines = std::clamp<std::size_t>(
      fixed.unrolling.tile / (demands.cost * tile.columns.lines), 1, tile.rows.lines);
  return tile;
}

std::size_t run_for(const Tile::Side& side, std::size_t element_size) {
  return 16 % element_size == 0 ? std::min(side.lines, 16 / element_size) : 1;
}

/// Shrinks a tile until it fits the registers and local memory, and builds in reasonable time.
std::optional<Tile> fitted(Tile tile, const Demands& demands, const DeviceInfo& info) {
  const Unrolling most = info.kind == DeviceKind::gpu ? fixed.unrolling : fixed.stand_in_unrolling;
  while (tile.group() > std::max(info.max_work_group_size, fixed.gpu_least_group)) {
    (tile.rows.items >= tile.columns.items ? tile.rows : tile.columns).items /= 2;
  }
  std::size_t& rows = tile.rows.lines;
  std::size_t& columns = tile.columns.lines;
  while (rows * columns > 1 &&
         (rows * columns * demands.total > fixed.gpu_total_bytes ||
          rows * demands.left + columns * demands.right > fixed.gpu_operand_bytes ||
          rows * columns * demands.cost > most.tile)) {
    (rows >= columns ? rows : columns) /= 2;
  }
  tile.rows.run = run_for(tile.rows, demands.left);
  tile.columns.run = run_for(tile.columns, demands.right);

  const std::size_t left_bytes = tile.rows.size() * demands.left;
  const std::size_t right_bytes = tile.columns.size() * demands.right;
  const std::size_t room = std::min(fixed.gpu_local_bytes, info.local_memory);
  const std::size_t unrolled =
      std::max<std::size_t>(most.step / (rows * columns * demands.cost), 1);
  tile.depth =
      std::bit_floor(std::min({tile.depth, unrolled, room / (2 * (left_bytes + right_bytes))}));
  const bool whole_words = left_bytes % 16 == 0 && right_bytes % 16 == 0;
  if (tile.depth == 0 || !whole_words || tile.group() > info.max_work_group_size) return {};
  return tile;
}

}  // namespace

graph::KernelSpec Tile::spec(const Pairs& pairs, const storage::Part& part) const {
  return pairs.spec(part.device->wants_gpu_shapes() ? gpu_kernel : cpu_kernel, part,
                    {{"OSC_DOWN", rows.items},
                     {"OSC_ROWS", rows.lines},
                     {"OSC_ROW_RUN", rows.run},
                     {"OSC_ACROSS", columns.items},
                     {"OSC_COLUMNS", columns.lines},
                     {"OSC_COLUMN_RUN", columns.run},
                     {"OSC_DEPTH", depth}});
}

bool may_tile(const graph::Call& call) {
  // A tile at the edge computes some pairs more than once.
  if (!call.second || !call.is_pure()) return false;
  const Demands demands(call);
  return std::max({demands.left, demands.right, demands.total}) <= fixed.largest_element;
}

std::optional<Tile> choose_tile(const Pairs& pairs, const storage::Part& part) {
  const Demands demands(pairs.call);
  if (!part.device->wants_gpu_shapes()) return cpu_tile(demands, *part.device);

  const DeviceInfo& info = part.device->info();
  // Panels hold at least one step of one tile. Only a device of a few kilobytes lacks that room.
  const auto has_room = [&](const Tile& tile) {
    return (tile.rows.size() * demands.left + tile.columns.size() * demands.right) * tile.depth <=
               panel_bytes(*part.device) ||
           has_large_right(pairs.call);
  };
  SmallVector<std::pair<double, Tile>, 2> by_time;
  for (const Candidate& candidate : gpu_tiles(*part.device)) {
    const std::optional<Tile> tile = fitted(candidate.tile, demands, info);
    if (tile && !has_room(*tile)) continue;
    // One that had to shrink to the other's size is not worth a build.
    if (!tile || (!by_time.empty() && tile->share() <= by_time[0].second.share())) continue;
    const std::size_t tiles = divide_up(pairs.rows(part), tile->rows.size()) *
                              divide_up(pairs.columns(), tile->columns.size());
    // A unit takes as long for one group as for two, since it then has little to hide latency with.
    const std::size_t results_a_unit =
        std::max<std::size_t>(divide_up(tiles, info.compute_units), 2) * tile->rows.size() *
        tile->columns.size();
    const double time = static_cast<double>(results_a_unit) / candidate.speed;
    by_time.emplace(!by_time.empty() && time < by_time[0].first ? by_time.begin() : by_time.end(),
                    time, *tile);
  }
  for (const auto& [time, tile] : by_time) {
    if (graph::Launch(part, tile.spec(pairs, part)).max_work_group_size() >= tile.group())
      return tile;
  }
  return std::nullopt;
}

std::size_t panel_bytes(const runtime::Device& device) {
  return std::min({device.wants_gpu_shapes() ? fixed.gpu_panel_bytes : fixed.cpu_panel_bytes,
                   device.info().memory / fixed.panel_share, device.info().max_allocation / 2});
}

}  // namespace ossicle::skeletons
