#include "sort/merge.hpp"

#include <bit>

#include "common/tiling.hpp"
#include "embedded/merge_cpu_cl.hpp"
#include "embedded/merge_gpu_cl.hpp"
#include "embedded/merge_group_cl.hpp"
#include "embedded/merge_path_cl.hpp"
#include "embedded/merge_runs_cl.hpp"
#include "embedded/merge_serial_cl.hpp"
#include "embedded/merge_split_cl.hpp"
#include "embedded/merge_tiles_cpu_cl.hpp"
#include "embedded/merge_tiles_gpu_cl.hpp"
#include "embedded/sort_records_cl.hpp"
#include "embedded/sort_serial_cl.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons::sorting {
namespace {

using embedded::merge_group_cl;
using embedded::merge_path_cl;
using embedded::merge_runs_cl;
using embedded::merge_serial_cl;
using embedded::sort_records_cl;
using graph::KernelFile;
using tuning::Parameter;

constexpr KernelFile split_kernel{
    "osc_split",
    {&sort_records_cl, &merge_path_cl, &merge_runs_cl, &embedded::merge_split_cl},
    {"keys", "splits"},
    {"tile", "shift", "run", "tiles", "finds", "checks"}};

constexpr KernelFile tiles_kernel(const std::string_view* merging, const std::string_view* sorting,
                                  const std::string_view* own) {
  return {"osc_sort_tiles",
          {&sort_records_cl, &merge_path_cl, &merge_runs_cl, merging, sorting, own},
          {names::to.keys, names::to.values, names::other.keys, names::other.values},
          {"tile"}};
}
constexpr KernelFile tiles_cpu =
    tiles_kernel(&merge_serial_cl, &embedded::sort_serial_cl, &embedded::merge_tiles_cpu_cl);
constexpr KernelFile tiles_gpu =
    tiles_kernel(&merge_group_cl, nullptr, &embedded::merge_tiles_gpu_cl);

constexpr KernelFile merge_kernel(const std::string_view* merging, const std::string_view* own) {
  return {"osc_merge",
          {&sort_records_cl, &merge_path_cl, &merge_runs_cl, merging, own},
          {names::from.keys, names::from.values, names::to.keys, names::to.values, "splits"},
          {"tile", "shift", "run"}};
}
constexpr KernelFile merge_cpu = merge_kernel(&merge_serial_cl, &embedded::merge_cpu_cl);
constexpr KernelFile merge_gpu = merge_kernel(&merge_group_cl, &embedded::merge_gpu_cl);

struct Constants {
  std::size_t split_group = 256;
  /// About as many as a unit works on at once.
  std::size_t tiles_ahead_per_unit = 4;
  std::size_t cpu_least_tile = 4096;
};
constexpr Constants fixed;

const Parameter gpu_group{DeviceKind::gpu,
                          "sort.merge_group",
                          "work-items in a group, with a comparator",
                          256,
                          {128, 256, 512}};
const Parameter gpu_items{DeviceKind::gpu,
                          "sort.merge_items",
                          "records for each work-item, with a comparator",
                          17,
                          {9, 13, 17}};
const Parameter cpu_tiles_per_core{DeviceKind::cpu,
                                   "sort.merge_chunks",
                                   "chunks for each core, with a comparator",
                                   4,
                                   {1, 2, 4, 8}};

class Merger {
 public:
  Merger(Plan& plan, const Job& job) : plan_(plan), job_(job), device_(*plan.part.device) {
    const LocalTile tile = local_tile(job.key(), device_, gpu_group(device_), gpu_items(device_));
    in_groups_ = tile.items > 0;
    items_ = std::max<std::size_t>(tile.items, 1);
    group_ = tile.group;
  }

  /// Lowers the size of a tile to what the driver allows the kernel that merges.
  void fit_merges() {
    graph::Launches trial;
    group_ = add(trial, plan_.part, in_groups_ ? merge_gpu : merge_cpu);
  }

  void sort(const graph::Pipeline& input, Buffers buffers) {
    const Range all = plan_.part.range;
    const auto add_tiles = [&] {
      return add(plan_.launches, plan_.part, in_groups_ ? tiles_gpu : tiles_cpu, &input);
    };
    const std::size_t first_group = group_ = add_tiles();
    if (all.size() > tile()) fit_merges();
    if (group_ != first_group) {
      plan_.launches.pop_back();
      add_tiles();
    }
    const std::size_t tiles = divide_up(all.size(), tile());
    std::size_t rounds = merge_rounds(tiles);
    plan_.bind(names::to, buffers.before(rounds), Access::overwrite);
    plan_.bind(names::other, buffers.before(rounds + 1), Access::overwrite)
        .number("tile", tile())
        .grid(tiles, group_);
    for (std::size_t run = tile(); rounds > 0; run *= 2, --rounds) {
      merge(all, run, 2 * run, buffers.before(rounds), buffers.before(rounds - 1));
    }
  }

  /// Merges the first `run` of each `pair` records with the rest. Unless the range is one pair,
  /// that has a power of two of tiles.
  void merge(Range range, std::size_t run, std::size_t pair, Records from, Records to) {
    if (splits_ == nullptr) splits_ = plan_.table(divide_up(plan_.part.range.size(), tile()) + 1);
    const Part part{&device_, range};
    const std::size_t tiles = divide_up(range.size(), tile());
    const auto bind_splits = [&](Launch& launch, Access access) -> Launch& {
      return launch.buffer("splits", splits_, {0, tiles + 1}, access)
          .number("tile", tile())
          .number("shift", merge_rounds(divide_up(pair, tile())))
          .number("run", run);
    };

    for (bool finds = true, checks = false; !checks; finds = false) {
      const std::size_t group =
          add_grouped(plan_.launches, part, job_.key_spec(split_kernel), fixed.split_group);
      checks = !finds || tiles <= group;
      plan_.launches.back().buffer("keys", from.keys, range, Access::read, plan_.part.range);
      bind_splits(plan_.launches.back(), Access::update)
          .number("tiles", tiles)
          .number("finds", finds ? 1 : 0)
          .number("checks", checks ? 1 : 0)
          .grid(divide_up(tiles, group), group);
    }

    add(plan_.launches, part, in_groups_ ? merge_gpu : merge_cpu);
    plan_.bind(names::from, from, Access::read, range);
    bind_splits(plan_.bind(names::to, to, Access::overwrite, range), Access::read)
        .grid(tiles, group_);
  }

 private:
  std::size_t tile() const {
    return in_groups_ ? group_ * items_
                      : cpu_chunk(plan_.part, 1, fixed.cpu_least_tile, cpu_tiles_per_core(device_));
  }

  std::size_t add(graph::Launches& launches, const Part& part, const KernelFile& file,
                  const graph::Pipeline* input = nullptr) const {
    graph::KernelSpec spec = job_.spec(file, input);
    spec.defines.push_back({"OSC_ITEMS", items_});
    spec.defines.push_back(
        {"OSC_TILES_AHEAD", device_.info().compute_units * fixed.tiles_ahead_per_unit});
    return add_grouped(launches, part, spec, group_);
  }

  Plan& plan_;
  const Job& job_;
  runtime::Device& device_;
  bool in_groups_ = false;
  std::size_t items_ = 1;
  std::size_t group_ = 1;
  Value* splits_ = nullptr;
};

}  // namespace

void plan_merge_sort(Plan& plan, const Job& job, const graph::Pipeline& input, Buffers buffers) {
  Merger(plan, job).sort(input, buffers);
}

std::size_t merge_rounds(std::size_t runs) { return std::bit_width(runs - 1); }

void plan_merges(Plan& plan, const Job& job, std::vector<std::size_t> bounds, Buffers buffers) {
  Merger merger(plan, job);
  merger.fit_merges();
  std::size_t rounds = merge_rounds(bounds.size() - 1);
  // Empty runs make up a power of two.
  bounds.resize((std::size_t{1} << rounds) + 1, plan.part.range.end);
  for (std::size_t step = 1; rounds > 0; step *= 2, --rounds) {
    for (std::size_t k = 0; k + 1 < bounds.size(); k += 2 * step) {
      const Range pair{bounds[k], bounds[k + 2 * step]};
      if (pair.empty()) continue;
      merger.merge(pair, bounds[k + step] - pair.begin, pair.size(), buffers.before(rounds),
                   buffers.before(rounds - 1));
    }
  }
}

}  // namespace ossicle::skeletons::sorting
