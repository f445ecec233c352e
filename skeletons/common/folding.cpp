#include "common/folding.hpp"

#include <bit>

#include "common/checks.hpp"
#include "common/tiling.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;

struct Constants {
  std::size_t gpu_local_bytes = 16384;
  std::size_t largest_shuffled = 64;
  /// As in folds.cl.
  std::size_t largest_shuffled_totals = 80;
  std::size_t cpu_ordered_pack = 16;
  /// Within a vector, a Scan applies its function five times for each element.
  std::size_t most_cost_in_vectors = 8;
};
constexpr Constants fixed;

}  // namespace

Start::Start(const graph::Function& function, const void* bytes) {
  if (bytes == nullptr) return;
  extra_ = graph::constant(function.common().parameters[0], *function.signature().inputs[0], bytes);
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

std::size_t folding_group(const Call& call, std::size_t bytes, const runtime::Device& device,
                          std::size_t most) {
  const DeviceInfo& info = device.info();
  if (std::max<std::size_t>(call.work_group_size, 1) * bytes > info.local_memory) {
    graph::refuse(*call.function,
                  text("a work-group needs ", bytes, " bytes for each work-item, but ", info.name,
                       " has ", info.local_memory, " bytes of local memory"));
  }
  const std::size_t room = std::min(fixed.gpu_local_bytes, info.local_memory) / bytes;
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

bool scans_in_vectors(const Call& call, const runtime::Device& device) {
  const graph::Module& module = call.function->on(device).module;
  const Type& type = module.result.type;
  return device.groups_are_threads() && type.kind == Type::Kind::number &&
         type.number != Number::boolean && type.number != Number::f16 && call.is_pure() &&
         !module.checks && !module.effects.indexes &&
         module.effects.cost <= fixed.most_cost_in_vectors;
}

graph::Define small_elements(const Type& type) {
  return {"OSC_SMALL", type.size <= fixed.largest_shuffled ? 1U : 0U};
}

std::size_t local_bytes_of_folds(const graph::Pipeline& hook, const runtime::Device& device) {
  const std::size_t bytes = hook.folds.empty() ? 0 : graph::demands_of(hook).bytes;
  return device.traits().inline_ptx && bytes <= fixed.largest_shuffled_totals ? 0 : bytes;
}

}  // namespace ossicle::skeletons
