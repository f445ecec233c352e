#include "common/each.hpp"

#include <bit>

#include "common/tiling.hpp"
#include "common/turning.hpp"
#include "embedded/map_cpu_cl.hpp"
#include "embedded/map_gpu_cl.hpp"
#include "embedded/map_items_cl.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;
using graph::Launches;
using graph::Pipeline;
using storage::Part;
using tuning::Parameter;

constexpr graph::KernelFile gpu_kernel{"osc_map", {&embedded::map_gpu_cl}};
constexpr graph::KernelFile cpu_kernel{"osc_map", {&embedded::map_cpu_cl}, {}, {"chunk"}};
constexpr graph::KernelFile item_kernel{"osc_map", {&embedded::map_items_cl}, {}, {"skipped"}};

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
      .number("chunk", chunk)
      .grid(divide_up(part.range.size(), chunk), 1);
}

void plan_items(Launches& launches, const Part& part, const Call& call, const Pipeline& pipeline) {
  const std::size_t group =
      add_grouped(launches, part, {&item_kernel, &call, &pipeline}, fixed.item_group);
  const std::size_t count = part.range.size();
  graph::Launch rest = launches.back();
  launches.back().number("skipped", 0).grid(count / group, group);
  if (count < group) launches.pop_back();
  if (count % group != 0)
    launches.push_back(rest.number("skipped", count - count % group).grid(1, count % group));
}

}  // namespace

void run_each(const Call& call, const Pipeline& hook, const storage::Partition& parts) {
  const auto run = [](Launches& launches, const Pipeline& /*last*/) { launches.run(); };
  if (run_turning(call, hook, parts, run)) return;
  Launches launches;
  for (const Part& part : parts) {
    const auto plan = call.runs_item_by_item()          ? plan_items
                      : part.device->wants_gpu_shapes() ? plan_gpu
                                                        : plan_cpu;
    plan(launches, part, call, hook);
  }
  launches.run();
}

}  // namespace ossicle::skeletons
