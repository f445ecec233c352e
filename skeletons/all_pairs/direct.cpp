#include "all_pairs/pairs.hpp"
#include "common/tiling.hpp"
#include "embedded/all_pairs_direct_cl.hpp"
#include "embedded/all_pairs_fold_cl.hpp"
#include "graph/fusion.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using storage::Part;

constexpr graph::KernelFile lines_kernel{"osc_all_pairs", {&embedded::all_pairs_direct_cl}};
constexpr graph::KernelFile folding_kernel{
    "osc_all_pairs", {&embedded::all_pairs_fold_cl, &embedded::all_pairs_direct_cl}};

struct Constants {
  std::size_t gpu_group = 256;
  std::size_t gpu_width = 32;
  std::size_t cpu_height = 16;
  std::size_t cpu_width = 32;
};
constexpr Constants fixed;

/// The results that one group takes.
struct Patch {
  std::size_t height;
  std::size_t width;
};

void plan(graph::Launches& launches, const Pairs& pairs, const Part& part) {
  const bool items = graph::runs_item_by_item(pairs.call);
  const bool in_groups = items || part.device->wants_gpu_shapes();
  const graph::KernelSpec spec = pairs.spec(pairs.call.second ? folding_kernel : lines_kernel,
                                            {{"OSC_ITEMS", items ? 1U : 0U}});
  const std::size_t group = add_grouped(launches, part, spec, in_groups ? fixed.gpu_group : 1);
  graph::Launch common = launches.back();
  launches.pop_back();

  const std::size_t rows = pairs.rows(part);
  const std::size_t columns = pairs.columns();
  const std::size_t depth = pairs.depth();
  common.buffer(pairs.call.inputs[0].value.get(), pairs.elements(part, depth), Access::read)
      .buffer(pairs.call.inputs[1].value.get(), {0, depth * columns}, Access::read)
      .buffer(pairs.result, pairs.elements(part, columns), Access::overwrite)
      .number(rows)
      .number(columns)
      .number(depth);
  const auto cover = [&](Range covered, Patch patch) {
    if (covered.empty()) return;
    const std::size_t across = divide_up(covered.size(), patch.width);
    launches.emplace_back(common)
        .number(patch.height)
        .number(patch.width)
        .number(across)
        .number(covered.begin)
        .grid(divide_up(rows, patch.height) * across, items ? patch.width : group);
  };

  if (items) {
    const std::size_t rest = columns % group;
    cover({0, columns - rest}, {1, group});
    cover({columns - rest, columns}, {1, rest});
  } else if (in_groups) {
    // Several rows share their reads of the columns, unless there are too few.
    const std::size_t width = std::min({std::max(fixed.gpu_width, group / rows), group, columns});
    cover({0, columns}, {group / width, width});
  } else {
    cover({0, columns}, {fixed.cpu_height, fixed.cpu_width});
  }
}

}  // namespace

void run_direct(const Pairs& pairs) {
  for (const graph::Operand& input : pairs.call.inputs) {
    if (input.value) graph::store(*input.value, " is read many times by ", pairs.call);
  }
  graph::Launches launches;
  for (const Part& part : pairs.call.partition) plan(launches, pairs, part);
  launches.run();
}

}  // namespace ossicle::skeletons
