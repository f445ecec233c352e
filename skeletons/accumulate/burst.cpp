#include "accumulate/burst.hpp"

#include <bit>

#include "common/tiling.hpp"
#include "embedded/accumulate_cpu_cl.hpp"
#include "embedded/accumulate_gpu_cl.hpp"
#include "launch/limits.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;
using graph::Extra;
using graph::Launches;
using storage::Part;
using tuning::Parameter;

constexpr graph::KernelFile gpu_kernel{
    "osc_accumulate",
    {&embedded::accumulate_gpu_cl},
    {"target"},
    {"rows", "columns", "frame_count", "first_slab", "slabs", "width_bits", "across", "down"}};
constexpr graph::KernelFile cpu_kernel{"osc_accumulate",
                                       {&embedded::accumulate_cpu_cl},
                                       {"target"},
                                       {"rows", "columns", "frame_count", "chunk"}};

struct Constants {
  std::size_t gpu_burst = 32;
  std::size_t cpu_burst = 8;
  /// With twice as many images or bytes of arguments, an H100 is up to half as fast.
  std::size_t images = 16;
  std::size_t argument_bytes = 1024;
  /// Each frame is a copy of the function in the kernel. Past this many simple operations a cell,
  /// more of them only lengthen the build.
  std::size_t most_cost = 8192;
  std::size_t gpu_cell_bytes = 64;
  std::size_t cpu_least_work = 65536;
};
constexpr Constants fixed;

const Parameter gpu_group{
    DeviceKind::gpu, "accumulate.group", "work-items in a group", 256, {64, 128, 256, 512}};
const Parameter gpu_tile_width{
    DeviceKind::gpu, "accumulate.width", "columns in a tile", 32, {16, 32, 64}};
const Parameter gpu_cells{
    DeviceKind::gpu, "accumulate.cells", "cells for each work-item", 4, {2, 4, 8}};
const Parameter cpu_run_bytes{DeviceKind::cpu,
                              "accumulate.run_bytes",
                              "bytes of cells that are folded together",
                              1024,
                              {512, 1024, 2048, 4096}};
const Parameter cpu_chunks_per_core{
    DeviceKind::cpu, "accumulate.chunks", "chunks for each core", 32, {8, 32, 128}};

/// What a kernel's arguments take apart from the frames, with room for padding.
constexpr std::size_t other_argument_bytes = 192;

void plan_gpu(Launches& launches, const Part& part, graph::KernelSpec spec) {
  const graph::Shape& shape = spec.call->shape;
  const std::size_t cells = std::clamp<std::size_t>(
      fixed.gpu_cell_bytes / spec.call->inputs[0].type->size, 1, gpu_cells(*part.device));
  spec.defines.push_back({"OSC_CELLS", cells});
  const std::size_t most = std::bit_floor(part.device->info().max_work_group_size);
  const std::size_t group =
      add_grouped(launches, part, spec, std::min(gpu_group(*part.device), most));

  const std::size_t axis = shape.rank - 1;
  std::array extent{shape.columns, shape.rows, shape.planes};
  extent[axis] = part.range.size() / shape.slab_size();
  const std::size_t width =
      axis == 0 ? group
                : std::min({std::bit_ceil(shape.columns), gpu_tile_width(*part.device), group});
  std::array<std::size_t, 3> tile{width, group / width, 1};
  tile[axis] *= cells;
  const std::size_t across = divide_up(extent[0], tile[0]);
  const std::size_t down = divide_up(extent[1], tile[1]);
  launches.back()
      .number("first_slab", part.range.begin / shape.slab_size())
      .number("slabs", extent[axis])
      .number("width_bits", std::countr_zero(width))
      .number("across", across)
      .number("down", down)
      .grid(across * down * divide_up(extent[2], tile[2]), group);
}

void plan_cpu(Launches& launches, const Part& part, graph::KernelSpec spec) {
  const Call& call = *spec.call;
  const std::size_t run = divide_up(cpu_run_bytes(*part.device), call.inputs[0].type->size);
  spec.defines.push_back({"OSC_RUN", run});
  const std::size_t work = (call.function->common().effects.cost + 1) * spec.burst;
  const std::size_t chunk =
      cpu_chunk(part, std::min(run, call.shape.columns), fixed.cpu_least_work / work,
                cpu_chunks_per_core(*part.device));
  launches.emplace_back(part, spec)
      .number("chunk", chunk)
      .grid(divide_up(part.range.size(), chunk), 1);
}

}  // namespace

std::size_t burst_size(const Call& call, std::size_t wanted) {
  const std::size_t cost = call.function->common().effects.cost + 1;
  const std::size_t images = std::ranges::count(call.extras, Extra::Kind::image, &Extra::kind);
  const std::size_t bytes = graph::extra_bytes(call);
  std::size_t burst = wanted != 0 ? wanted : std::bit_floor(fixed.most_cost / cost);
  for (std::size_t d = 0; d < call.devices->size(); ++d) {
    const runtime::Device& device = (*call.devices)[d];
    const runtime::Traits& traits = device.traits();
    const auto limit = [&](std::size_t room, std::size_t each) {
      if (each > 0) burst = std::min(burst, room / each);
    };
    limit(traits.max_parameter_bytes - other_argument_bytes, bytes);
    limit(traits.max_read_images, images);
    limit(traits.max_samplers, std::ranges::count(call.extras, Extra::Kind::sampler, &Extra::kind));
    if (wanted == 0) {
      limit(fixed.images, images);
      limit(fixed.argument_bytes, bytes);
      burst = std::min(burst, device.wants_gpu_shapes() ? fixed.gpu_burst : fixed.cpu_burst);
    }
  }
  return std::max<std::size_t>(burst, 1);
}

Launches plan_burst(const Call& call, std::size_t burst, std::size_t frames, graph::Value& target,
                    std::size_t offset) {
  Launches launches;
  for (const Part& part : call.partition) {
    const bool gpu = part.device->wants_gpu_shapes();
    (gpu ? plan_gpu : plan_cpu)(
        launches, part,
        {.file = gpu ? &gpu_kernel : &cpu_kernel,
         .call = &call,
         .defines = {{"OSC_RANK", static_cast<std::size_t>(call.shape.rank)}},
         .burst = burst});
    launches.back()
        .buffer("target", &target, {offset + part.range.begin, offset + part.range.end},
                graph::Access::update)
        .number("rows", call.shape.rows)
        .number("columns", call.shape.columns)
        .number("frame_count", frames);
  }
  return launches;
}

}  // namespace ossicle::skeletons
