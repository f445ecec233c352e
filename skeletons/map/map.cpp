#include "map/map.hpp"

#include <bit>

#include <ossicle/map.hpp>

#include "common/tiling.hpp"
#include "embedded/map_cpu_cl.hpp"
#include "embedded/map_gpu_cl.hpp"
#include "embedded/map_items_cl.hpp"
#include "embedded/map_squares_cl.hpp"
#include "graph/execute.hpp"
#include "graph/extras.hpp"
#include "graph/fusion.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;
using graph::Launches;
using graph::Pipeline;
using storage::Part;
using tuning::Parameter;

constexpr graph::KernelFile gpu_kernel{"osc_map", {&embedded::map_gpu_cl}};
constexpr graph::KernelFile cpu_kernel{"osc_map", {&embedded::map_cpu_cl}};
constexpr graph::KernelFile item_kernel{"osc_map", {&embedded::map_items_cl}};
constexpr graph::KernelFile square_kernel{"osc_map", {&embedded::map_squares_cl}};

struct Constants {
  /// A function that uses work-item functions can tell the size of its group.
  std::size_t item_group = 256;
  /// Less work than this, in simple operations, is not worth waking another core for.
  std::size_t cpu_least_work = 65536;
};
constexpr Constants fixed;

const Parameter gpu_group{
    DeviceKind::gpu, "map.group", "work-items in a group", 256, {64, 128, 256, 512, 1024}};
const Parameter cpu_pack_bytes{
    DeviceKind::cpu, "map.pack_bytes", "bytes in a pack", 128, {64, 128, 256}};
const Parameter cpu_chunks_per_core{
    DeviceKind::cpu, "map.chunks", "chunks for each core", 32, {2, 8, 32, 128}};

/// The tuner's work is even, so its findings say nothing about a loop of unknown length.
std::size_t value_for(const Parameter& parameter, const Part& part, const Pipeline& pipeline) {
  return pipeline.has_loops() ? parameter.shipped(*part.device) : parameter(*part.device);
}

void plan_gpu(Launches& launches, const Part& part, const Call& call, const Pipeline& pipeline) {
  // Neighbours in a loop diverge least with one element each, and memory is not the limit then.
  std::size_t pack = pipeline.has_loops() ? 1 : gpu_pack(pipeline.widest_element());
  // Stores that are 48 bytes apart take a third longer than twice as many that are 24 apart.
  if (pack > 1 && pack * pipeline.widest_element() == 48) pack /= 2;
  const std::size_t group = add_grouped(launches, part, {&gpu_kernel, &call, &pipeline, pack},
                                        value_for(gpu_group, part, pipeline));
  launches.back().grid(divide_up(part.range.size(), group * pack), group);
}

void plan_cpu(Launches& launches, const Part& part, const Call& call, const Pipeline& pipeline) {
  const std::size_t widest = std::max<std::size_t>(pipeline.widest_element(), 1);
  const std::size_t fitting = std::bit_floor(cpu_pack_bytes(*part.device) / widest);
  const std::size_t pack =
      pipeline.has_loops() || fitting == 0 ? 1 : std::clamp<std::size_t>(fitting, 8, 64);
  // A loop may run for any length of time.
  const std::size_t least =
      pipeline.has_loops() ? 1 : fixed.cpu_least_work / (pipeline.cost() + 1) + 1;
  const std::size_t chunk =
      cpu_chunk(part, pack, least, value_for(cpu_chunks_per_core, part, pipeline));
  launches.emplace_back(part, graph::KernelSpec{&cpu_kernel, &call, &pipeline, pack})
      .number(chunk)
      .grid(divide_up(part.range.size(), chunk), 1);
}

void plan_items(Launches& launches, const Part& part, const Call& call, const Pipeline& pipeline) {
  const std::size_t group =
      add_grouped(launches, part, {&item_kernel, &call, &pipeline}, fixed.item_group);
  const std::size_t count = part.range.size();
  graph::Launch rest = launches.back();
  launches.back().number(0).grid(count / group, group);
  if (count < group) launches.pop_back();
  if (count % group != 0)
    launches.push_back(rest.number(count - count % group).grid(1, count % group));
}

std::size_t square_side(std::size_t items) {
  return std::size_t{1} << (std::bit_width(items) - 1) / 2;
}

/// The whole groups along one axis, then the smaller one that is left; either may be empty.
std::array<Range, 2> whole_and_rest(std::size_t count, std::size_t side) {
  return {{{0, count - count % side}, {count - count % side, count}}};
}

void plan_squares(const Call& call, const Pipeline& pipeline) {
  static const std::string* const item = graph::intern(
      "#undef OSC_ITEM\n"
      "#define OSC_ITEM (osc_item){(ulong3)(i / osc_columns, i % osc_columns, 0), "
      "(ulong3)(osc_count / osc_columns, osc_columns, 1), (ulong3)(OSC_SIDE, OSC_SIDE, 1)}\n");
  const std::size_t side = square_side(call.work_group_size);
  const graph::KernelSpec spec{.file = &square_kernel,
                               .call = &call,
                               .pipeline = &pipeline,
                               .defines = {{"OSC_SIDE", side}},
                               .glue = item};
  Launches launches;
  for (const Part& part : call.partition) {
    for (const Range& rows : whole_and_rest(part.range.size() / call.shape.columns, side)) {
      for (const Range& columns : whole_and_rest(call.shape.columns, side)) {
        if (rows.empty() || columns.empty()) continue;
        add_grouped(launches, part, spec, call.work_group_size);
        launches.back()
            .number(rows.begin)
            .number(columns.begin)
            .grid({{divide_up(rows.size(), side), divide_up(columns.size(), side), 1},
                   {std::min(rows.size(), side), std::min(columns.size(), side), 1}});
      }
    }
  }
  launches.run();
}

}  // namespace

void plan_map(const Call& call, const Pipeline& pipeline) {
  const bool item_by_item = graph::runs_item_by_item(call);
  Launches launches;
  for (const Part& part : call.partition) {
    const auto plan = item_by_item                      ? plan_items
                      : part.device->wants_gpu_shapes() ? plan_gpu
                                                        : plan_cpu;
    plan(launches, part, call, pipeline);
  }
  launches.run();
}

}  // namespace ossicle::skeletons

namespace ossicle::detail {

Elementwise::Elementwise(const char* skeleton, const Source& source, const Signature& signature,
                         MapOptions options)
    : Skeleton(std::make_shared<graph::Function>(skeleton, source, signature)), options_(options) {
  if (!options.square_groups) return;
  if (options.work_group_size == 0) {
    graph::refuse(*function(), "square_groups needs a work_group_size");
  }
  const std::size_t side = skeletons::square_side(options.work_group_size);
  options_.work_group_size = side * side;
}

void Elementwise::run(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::if_needed, [&] {
    const runtime::Lock lock;
    const std::size_t inputs = function()->signature().inputs.size();
    const auto is_positions = [](const Argument& input) {
      return input.kind == Argument::Kind::indices && input.shape->rank == 2;
    };
    if (options_.square_groups && std::ranges::none_of(arguments.first(inputs), is_positions)) {
      graph::refuse(*function(), "square_groups needs indices(rows, columns) as an input");
    }
    graph::submit_elementwise(
        graph::bind(function(), outputs, arguments, inputs, options_.work_group_size), outputs,
        options_.square_groups ? skeletons::plan_squares : skeletons::plan_map);
  });
}

}  // namespace ossicle::detail
