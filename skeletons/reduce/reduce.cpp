#include <ossicle/reduce.hpp>

#include <bit>

#include "common/tiling.hpp"
#include "embedded/group_reduce_cl.hpp"
#include "embedded/reduce_cpu_cl.hpp"
#include "embedded/reduce_gpu_cl.hpp"
#include "graph/execute.hpp"
#include "graph/extras.hpp"
#include "runtime/process.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Call;
using graph::Launches;
using graph::Pipeline;
using graph::Value;
using storage::Part;

constexpr graph::KernelFile gpu_kernel{"osc_reduce",
                                       {&embedded::group_reduce_cl, &embedded::reduce_gpu_cl}};
constexpr graph::KernelFile cpu_kernel{"osc_reduce", {&embedded::reduce_cpu_cl}};

// The shape depends on the element type and the size alone, never on what is fused in: it sets the
// order of the operands, and with it the rounding.
struct Tuning {
  std::size_t gpu_group = 256;
  std::size_t gpu_bytes_per_item = 64;
  std::size_t gpu_groups_per_unit = 32;
  std::size_t gpu_local_bytes = 16384;
  std::size_t largest_shuffled = 64;
  std::size_t cpu_pack_bytes = 128;
  std::size_t cpu_ordered_pack = 16;
  std::size_t cpu_least_chunk = 8192;
  std::size_t cpu_chunks_per_core = 16;
  std::size_t scratch_bytes = 32768;
};
constexpr Tuning tuning;

/// Folds in passes. Each turns every part into one total a group, and those totals are the next
/// pass's input: first many on each device, then one on each, then one in all.
class Reducer {
 public:
  Reducer(const Call& call, const graph::Extra* start, bool commutative)
      : call_(call), type_(*call.inputs[0].type), start_(start), commutative_(commutative) {}

  std::shared_ptr<Value> reduce() {
    graph::Operand input = call_.inputs[0];
    storage::Partition parts = call_.partition;
    std::size_t most_groups = std::max<std::size_t>(tuning.scratch_bytes / type_.size, 1);
    for (;; most_groups = 1) {
      input.value = pass(input, parts, most_groups);
      const std::size_t totals = parts.back().range.end;
      if (totals == 1) return input.value;
      if (totals == parts.size()) parts = {{parts[0].device, {0, totals}}};
    }
  }

 private:
  /// A launch's number of groups, and what each takes of the part.
  struct Share {
    std::size_t groups;
    std::size_t amount;
  };

  /// Replaces `parts` with where the totals are.
  std::shared_ptr<Value> pass(const graph::Operand& input, storage::Partition& parts,
                              std::size_t most_groups) {
    const Pipeline pipeline(call_, input);
    Launches launches;
    SmallVector<Share> shares;
    std::size_t count = 0;
    for (Part& part : parts) {
      const bool in_groups = part.device->wants_gpu_shapes() || call_.work_group_size != 0;
      shares.push_back(in_groups ? plan_gpu(launches, part, pipeline, most_groups)
                                 : plan_cpu(launches, part, pipeline, most_groups));
      part.range = {count, count + shares.back().groups};
      count = part.range.end;
    }
    std::shared_ptr<Value> totals = Value::make(type_, count);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      launches[k]
          .buffer(totals.get(), parts[k].range, Access::overwrite)
          .number(count == 1 ? 1 : 0)
          .number(shares[k].amount);
    }
    launches.run();
    pipeline.commit();
    return totals;
  }

  graph::KernelSpec spec(const graph::KernelFile& file, const Pipeline& pipeline,
                         std::size_t pack) const {
    return {&file, &call_, &pipeline, pack, {{"OSC_ORDERED", commutative_ ? 0U : 1U}}, start_};
  }

  Share plan_gpu(Launches& launches, const Part& part, const Pipeline& pipeline,
                 std::size_t most_groups) const {
    const DeviceInfo& info = part.device->info();
    const std::size_t fixed = call_.work_group_size;
    if (std::max<std::size_t>(fixed, 1) * type_.size > info.local_memory) {
      graph::refuse(*call_.function,
                    text("a work-group needs ", type_.size, " bytes for each work-item, but ",
                         info.name, " has ", info.local_memory, " bytes of local memory"));
    }
    const std::size_t room = std::min(tuning.gpu_local_bytes, info.local_memory) / type_.size;
    const std::size_t preferred =
        std::clamp<std::size_t>(std::bit_floor(room), 1, tuning.gpu_group);
    const std::size_t pack = gpu_pack(type_.size);
    const std::size_t loads = std::clamp<std::size_t>(
        tuning.gpu_bytes_per_item / (pack * type_.size), 1, std::max<std::size_t>(32 / pack, 1));

    graph::KernelSpec kernel = spec(gpu_kernel, pipeline, pack);
    kernel.defines.push_back({"OSC_LOADS", loads});
    kernel.defines.push_back({"OSC_SMALL", type_.size <= tuning.largest_shuffled ? 1U : 0U});
    const std::size_t group = add_grouped(launches, part, kernel, preferred);

    const std::size_t tiles = divide_up(part.range.size(), group * loads * pack);
    const std::size_t groups =
        std::min({tiles, most_groups, info.compute_units * tuning.gpu_groups_per_unit});
    const std::size_t tiles_per_group = divide_up(tiles, groups);
    const Share share{commutative_ ? groups : divide_up(tiles, tiles_per_group), tiles_per_group};
    launches.back().grid(share.groups, group);
    return share;
  }

  Share plan_cpu(Launches& launches, const Part& part, const Pipeline& pipeline,
                 std::size_t most_groups) const {
    const std::size_t fitting =
        std::bit_floor(std::max<std::size_t>(tuning.cpu_pack_bytes / type_.size, 1));
    const std::size_t pack = std::min(fitting, commutative_ ? 64 : tuning.cpu_ordered_pack);
    const std::size_t least =
        std::max(tuning.cpu_least_chunk, divide_up(part.range.size(), most_groups));
    const std::size_t chunk = cpu_chunk(part, pack, least, tuning.cpu_chunks_per_core);
    const Share share{divide_up(part.range.size(), chunk), chunk};
    launches.emplace_back(part, spec(cpu_kernel, pipeline, pack)).grid(share.groups, 1);
    return share;
  }

  const Call& call_;
  const Type& type_;
  const graph::Extra* start_;
  bool commutative_;
};

void check_function(const graph::Function& function) {
  const graph::Module& module = function.common();
  if (module.effects.work_items) {
    rewriter::refuse(module.place,
                     function.description() +
                         ": the function cannot use work-item functions, barriers or local memory");
  }
  if (module.parameters[0].code != module.result.code ||
      module.parameters[1].code != module.result.code) {
    rewriter::refuse(module.place, function.description() +
                                       ": the two operands and the result must have one type");
  }
}

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

Reduction::Reduction(const Source& source, const Type& type, const void* start,
                     ReduceOptions options)
    : Skeleton(std::make_shared<graph::Function>("Reduce", source,
                                                 Signature{{&type}, false, {&type, &type}})),
      options_(options) {
  skeletons::check_function(*function());
  const auto* bytes = static_cast<const std::byte*>(start);
  if (start != nullptr) start_.assign(bytes, bytes + type.size);
}

Array Reduction::run(Arguments arguments) const {
  const runtime::Lock lock;
  graph::Call call = graph::bind(function(), {}, arguments, 1, options_.work_group_size);
  skeletons::check_function(*function());  // again, for what a device's macros may have brought in
  const Type& type = *arguments[0].type;
  constexpr Shape one{1, 1, 1, 1};
  Array result(type, Shape::empty(1));

  if (call.shape.size() == 0) {
    if (start_.empty())
      graph::refuse(*function(), "the input is empty, and there is no start value");
    result.reset(one);
    result.fill(0, start_.data());
    return result;
  }
  graph::Execution execution(call, {});
  const graph::Extra start = start_.empty() ? graph::Extra() : graph::constant(type, start_.data());
  skeletons::Reducer reducer(call, start_.empty() ? nullptr : &start,
                             options_.commutative || function()->common().commutative);
  ArrayAccess::replace(result, reducer.reduce(), one);
  execution.end();
  return result;
}

}  // namespace ossicle::detail
