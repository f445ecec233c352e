#include "all_pairs/pairs.hpp"
#include "common/each.hpp"
#include "common/tiling.hpp"
#include "embedded/all_pairs_direct_cl.hpp"
#include "embedded/all_pairs_fold_cl.hpp"
#include "embedded/all_pairs_pair_cl.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using storage::Part;

constexpr graph::KernelFile direct_kernel(decltype(graph::KernelFile::texts) texts) {
  return {"osc_all_pairs",
          texts,
          {"left", "right"},
          {"rows", "columns", "depth", "height", "width", "across", "skipped"}};
}
constexpr graph::KernelFile lines_kernel =
    direct_kernel({&embedded::all_pairs_pair_cl, &embedded::all_pairs_direct_cl});
constexpr graph::KernelFile folding_kernel = direct_kernel(
    {&embedded::all_pairs_fold_cl, &embedded::all_pairs_pair_cl, &embedded::all_pairs_direct_cl});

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

/// Computes an input that was left for a Packer.
std::shared_ptr<graph::Value> in_memory(const graph::Operand& input) {
  if (!input.value || !input.value->producer) return input.value;
  const graph::Call& producer = input.value->producer->call;
  std::shared_ptr<graph::Value> stored =
      graph::Value::make(*input.type, input.shape.size(), input.value->share);
  graph::Pipeline hook(input.shape);
  hook.sinks.push_back({hook.add(input), stored.get()});
  run_each(producer, hook, producer.partition);
  return stored;
}

void plan(graph::Launches& launches, const Pairs& pairs, const Part& part, graph::Value* left,
          graph::Value* right) {
  const bool items = pairs.call.runs_item_by_item();
  const bool in_groups = items || part.device->wants_gpu_shapes();
  const graph::KernelSpec spec = pairs.spec(pairs.call.second ? folding_kernel : lines_kernel, part,
                                            {{"OSC_ITEMS", items ? 1U : 0U}});
  const std::size_t group = add_grouped(launches, part, spec, in_groups ? fixed.gpu_group : 1);
  graph::Launch common = launches.back();
  launches.pop_back();

  const std::size_t rows = pairs.rows(part);
  const std::size_t columns = pairs.columns();
  const std::size_t depth = pairs.depth();
  common.buffer("left", left, pairs.elements(part, depth), Access::read)
      .buffer("right", right, {0, depth * columns}, Access::read)
      .number("rows", rows)
      .number("columns", columns)
      .number("depth", depth);
  const auto cover = [&](Range covered, Patch patch) {
    if (covered.empty()) return;
    const std::size_t across = divide_up(covered.size(), patch.width);
    launches.emplace_back(common)
        .number("height", patch.height)
        .number("width", patch.width)
        .number("across", across)
        .number("skipped", covered.begin)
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
  const std::shared_ptr<graph::Value> left = in_memory(pairs.call.inputs[0]);
  const std::shared_ptr<graph::Value> right = in_memory(pairs.call.inputs[1]);
  graph::Launches launches;
  for (const Part& part : pairs.parts) plan(launches, pairs, part, left.get(), right.get());
  launches.run();
}

}  // namespace ossicle::skeletons
