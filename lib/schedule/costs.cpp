#include "schedule/costs.hpp"

namespace ossicle::graph {
namespace {

// The elements with which a fold keeps one compute unit busy.
constexpr std::size_t plenty_on_gpu = 32768;
constexpr std::size_t plenty_on_cpu = 131072;

constexpr std::size_t most_fold_bytes = 72;
// Without shuffles, a group of this size joins its totals in a quarter of its local memory.
constexpr std::size_t portable_group = 256;

}  // namespace

bool is_expensive(std::size_t cost, const Call& call) {
  return cost >= (call.first_device().wants_gpu_shapes() ? expensive_on_gpu : expensive_on_cpu);
}

bool is_heavy(const Producers& producers) {
  return producers.cost >= heavy_cost ||
         std::ranges::any_of(producers.nodes, [](Node* node) { return effects_of(*node).loops; });
}

bool lacks_parallelism(const Call& call) {
  return std::ranges::any_of(call.partition, [](const storage::Part& part) {
    return part.range.size() <
           part.device->info().compute_units *
               (part.device->wants_gpu_shapes() ? plenty_on_gpu : plenty_on_cpu);
  });
}

bool fits(const Value& value, std::size_t share_of_memory) {
  const Node& node = *value.producer;
  return value.is_unsized ||
         std::ranges::all_of(node.result_parts(), [&](const storage::Part& part) {
           const DeviceInfo& info = part.device->info();
           const std::size_t count =
               (info.shares_host_memory ? value.held(node.call.result_shape.size()) : part.range)
                   .size();
           return count * value.storage.element_size() <=
                  std::min(info.memory / share_of_memory, info.max_allocation);
         });
}

bool may_lack_memory(const Node& node) {
  const Call& call = node.call;
  const Shape& shape = node.pattern.finds_sizes ? call.shape : call.result_shape;
  // In doubles, since a size may be absurd.
  double largest = 0, bytes = 0;
  const auto add = [&](const Shape& elements, const Type& type, double copies) {
    const double own = static_cast<double>(elements.size()) * static_cast<double>(type.size);
    largest = std::max(largest, own);
    bytes += copies * own;
  };
  // Scratch takes about as much as the results at most.
  for (const Type* type : node.result_types)
    add(shape, *type, node.pattern.role == Role::each ? 1 : 2.5);
  for (const Operand& input : call.inputs) {
    if (input.value) add(input.shape, *input.type, 1);
  }
  for (const Extra& extra : call.extras) {
    if (extra.value) add(extra.shape, *extra.type, 1);
  }
  return std::ranges::any_of(call.partition, [&](const storage::Part& part) {
    return bytes > static_cast<double>(part.device->info().memory) ||
           largest > static_cast<double>(part.device->info().max_allocation);
  });
}

bool is_worth_storing(const Value& value, const Effort& effort, bool has_other_readers) {
  const Node& node = *value.producer;
  const bool expensive = is_expensive(effort.cost, node.call);
  if (has_other_readers || (value.is_owned() && node.computed_before)) {
    return (expensive || effort.has_scalars || effort.bytes > value.storage.element_size()) &&
           fits(value, 3);
  }
  const bool is_stage = node.pattern.role == Role::each;
  return expensive && value.is_owned() && value.named && fits(value, is_stage ? 8 : 3);
}

bool have_room(const FoldDemands& demands, const storage::Partition& parts) {
  return demands.bytes <= most_fold_bytes && std::ranges::all_of(parts, [&](const auto& part) {
           const runtime::Device& device = *part.device;
           return !device.wants_gpu_shapes() || device.traits().inline_ptx ||
                  portable_group * demands.bytes <= device.info().local_memory / 4;
         });
}

FoldDemands demands_of(std::span<Node* const> folds) {
  FoldDemands demands;
  for (const Node* fold : folds) demands.add(*fold->call.inputs[0].type, fold->folding());
  return demands;
}

}  // namespace ossicle::graph
