#include "reduce/totals.hpp"

#include <bit>

#include "common/checks.hpp"
#include "common/tiling.hpp"
#include "embedded/fold_cpu_cl.hpp"
#include "embedded/group_reduce_cl.hpp"
#include "embedded/reduce_cpu_cl.hpp"
#include "embedded/reduce_gpu_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "graph/extras.hpp"
#include "support/text.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;
using graph::Launches;
using graph::Pipeline;
using storage::Part;
using tuning::Parameter;

constexpr graph::KernelFile gpu_kernel{
    "osc_reduce", {&embedded::shuffle_cl, &embedded::group_reduce_cl, &embedded::reduce_gpu_cl}};
constexpr graph::KernelFile cpu_kernel{"osc_reduce",
                                       {&embedded::fold_cpu_cl, &embedded::reduce_cpu_cl}};

// The shape depends on the element type and the size alone, never on what is fused in: it sets the
// order of the operands, and with it the rounding.
struct Constants {
  std::size_t gpu_local_bytes = 16384;
  std::size_t largest_shuffled = 64;
  std::size_t cpu_ordered_pack = 16;
  std::size_t cpu_least_chunk = 8192;
  std::size_t scratch_bytes = 32768;
};
constexpr Constants fixed;

const Parameter gpu_group{
    DeviceKind::gpu, "reduce.group", "work-items in a group", 256, {128, 256, 512, 1024}};
const Parameter gpu_bytes_per_item{DeviceKind::gpu,
                                   "reduce.item_bytes",
                                   "bytes that a work-item loads at once",
                                   64,
                                   {32, 64, 128}};
const Parameter gpu_groups_per_unit{
    DeviceKind::gpu, "reduce.groups", "groups for each compute unit", 32, {4, 8, 16, 32, 64}};
const Parameter cpu_pack_bytes{
    DeviceKind::cpu, "reduce.pack_bytes", "bytes in a pack", 128, {64, 128, 256}};
const Parameter cpu_chunks_per_core{
    DeviceKind::cpu, "reduce.chunks", "chunks for each core", 16, {4, 16, 64}};

/// A launch's number of groups, and the elements that each takes.
struct Split {
  std::size_t groups;
  std::size_t share;
};

struct Pass {
  const Call& call;
  const Type& type;
  const Pipeline& pipeline;
  const Folding& folding;

  std::size_t value(const Parameter& parameter, const Part& part) const {
    return folding.on_every_rank ? parameter.shipped(*part.device) : parameter(*part.device);
  }

  std::size_t most_groups() const {
    return folding.one_a_part ? 1 : std::max<std::size_t>(fixed.scratch_bytes / type.size, 1);
  }

  graph::KernelSpec spec(const graph::KernelFile& file, std::size_t pack, bool reorders) const {
    return {&file, &call, &pipeline, pack, {{"OSC_ORDERED", reorders ? 0U : 1U}}, folding.start};
  }

  Split plan(Launches& launches, const Part& part) const {
    const bool in_groups = part.device->wants_gpu_shapes() || call.work_group_size != 0;
    return in_groups ? plan_gpu(launches, part) : plan_cpu(launches, part);
  }

  Split plan_gpu(Launches& launches, const Part& part) const {
    const std::size_t pack = gpu_pack(type.size);
    const std::size_t loads = gpu_loads(type.size, value(gpu_bytes_per_item, part));
    const bool reorders = folding.commutative && !folding.contiguous;
    graph::KernelSpec kernel = spec(gpu_kernel, pack, reorders);
    kernel.defines.push_back({"OSC_LOADS", loads});
    kernel.defines.push_back(small_elements(type));
    const std::size_t group = add_grouped(
        launches, part, kernel, folding_group(call, type, *part.device, value(gpu_group, part)));

    const std::size_t tile = group * loads * pack;
    const std::size_t tiles = divide_up(part.range.size(), tile);
    const std::size_t busy = part.device->info().compute_units * value(gpu_groups_per_unit, part);
    const std::size_t groups = std::min({tiles, most_groups(), busy});
    const std::size_t tiles_per_group = divide_up(tiles, groups);
    const Split split{reorders ? groups : divide_up(tiles, tiles_per_group),
                      tiles_per_group * tile};
    launches.back().grid(split.groups, group);
    return split;
  }

  Split plan_cpu(Launches& launches, const Part& part) const {
    const std::size_t pack =
        cpu_folding_pack(type.size, folding.commutative, value(cpu_pack_bytes, part));
    const std::size_t least =
        std::max(fixed.cpu_least_chunk, divide_up(part.range.size(), most_groups()));
    const std::size_t chunk = cpu_chunk(part, pack, least, value(cpu_chunks_per_core, part));
    const Split split{divide_up(part.range.size(), chunk), chunk};
    launches.emplace_back(part, spec(cpu_kernel, pack, folding.commutative)).grid(split.groups, 1);
    return split;
  }
};

}  // namespace

Start::Start(const graph::Function& function, const void* bytes) {
  if (bytes == nullptr) return;
  extra_ = graph::constant(function.common().parameters[0], *function.signature().inputs[0], bytes);
}

Totals fold_pass(const Call& call, const Type& type, const Pipeline& pipeline,
                 const storage::Partition& parts, const Folding& folding) {
  const Pass pass{call, type, pipeline, folding};
  Launches launches;
  Totals totals;
  Range own;
  for (const Part& part : parts) {
    const Split split = pass.plan(launches, part);
    own = {own.end, own.end + split.groups};
    totals.parts.push_back({part.device, own});
    totals.shares.push_back(split.share);
  }
  totals.value = graph::Value::make(type, own.end);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    launches[k]
        .buffer(totals.value.get(), totals.parts[k].range, graph::Access::overwrite)
        .number(own.end == 1 && !folding.partial ? 1 : 0)
        .number(totals.shares[k]);
  }
  launches.run();
  return totals;
}

void build_fold_pass(const Call& call, const Type& type, const Pipeline& pipeline,
                     const storage::Partition& parts, const Folding& folding) {
  Launches unused;
  for (const Part& part : parts) Pass{call, type, pipeline, folding}.plan(unused, part);
}

void check_folding_function(const graph::Function& function) {
  const graph::Module& module = function.common();
  refuse_work_items(function);
  if (module.parameters[0].code != module.result.code ||
      module.parameters[1].code != module.result.code) {
    rewriter::refuse(module.place, function.description() +
                                       ": the two operands and the result must have one type");
  }
}

void check_fold(const Call& call, bool vouched_for) {
  const graph::Function& function = *call.function;
  check_folding_function(function);
  if (vouched_for) return;
  const auto check = [&](const runtime::Device& device) {
    const graph::Module& module = function.on(device).module;
    if (module.counterexample.empty()) return;
    graph::refuse(function,
                  text("the function is not associative: ", module.counterexample,
                       ".\nEither operand may be the total of several elements, so work on single "
                       "elements in a Map, and then fold its results, as in `sum(square(x))`. If "
                       "the function is associative on your data, say so with "
                       "{.associative = true}, or with --associative in the command"));
  };
  if (call.partition.empty()) check(call.first_device());
  for (const storage::Part& part : call.partition) check(*part.device);
}

std::shared_ptr<const graph::Function> folding_function(const char* skeleton, const Source& source,
                                                        const Type& type) {
  auto function = std::make_shared<const graph::Function>(
      skeleton, source, detail::Signature{{&type}, false, {&type, &type}});
  check_folding_function(*function);
  return function;
}

std::size_t folding_group(const Call& call, const Type& type, const runtime::Device& device,
                          std::size_t most) {
  const DeviceInfo& info = device.info();
  if (std::max<std::size_t>(call.work_group_size, 1) * type.size > info.local_memory) {
    graph::refuse(*call.function,
                  text("a work-group needs ", type.size, " bytes for each work-item, but ",
                       info.name, " has ", info.local_memory, " bytes of local memory"));
  }
  const std::size_t room = std::min(fixed.gpu_local_bytes, info.local_memory) / type.size;
  return std::clamp<std::size_t>(std::bit_floor(room), 1, most);
}

std::size_t gpu_loads(std::size_t element_size, std::size_t bytes_per_item) {
  const std::size_t pack = gpu_pack(element_size);
  return std::clamp<std::size_t>(bytes_per_item / (pack * element_size), 1, 32 / pack);
}

std::size_t cpu_folding_pack(std::size_t element_size, bool commutative, std::size_t bytes) {
  return std::clamp<std::size_t>(std::bit_floor(bytes / element_size), 1,
                                 commutative ? 64 : fixed.cpu_ordered_pack);
}

graph::Define small_elements(const Type& type) {
  return {"OSC_SMALL", type.size <= fixed.largest_shuffled ? 1U : 0U};
}

}  // namespace ossicle::skeletons
