#include "ir/pipeline.hpp"

namespace ossicle::graph {

Pipeline Pipeline::loading(std::span<const Operand> inputs) {
  Pipeline pipeline(inputs[0].shape);
  for (const Operand& input : inputs) pipeline.add_result(input);
  return pipeline;
}

Pipeline Pipeline::storing(std::span<Value* const> values) {
  Pipeline pipeline;
  for (std::uint16_t k = 0; k < narrow(values.size()); ++k) {
    pipeline.sinks.push_back({{.kind = Port::Kind::given, .index = k}, values[k]});
  }
  return pipeline;
}

Pipeline::Port Pipeline::add(const Operand& input) {
  Value* value = input.value.get();
  if (value != nullptr && value->producer) {
    const auto& outputs = value->producer->outputs;
    return add(*value->producer, std::ranges::find(outputs, value) - outputs.begin());
  }
  return add_leaf({value, input.type});
}

Pipeline::Port Pipeline::add_leaf(const Leaf& leaf) {
  const auto is_same = [&](const Leaf& known) {
    return known.value == leaf.value && known.slot == leaf.slot &&
           (leaf.value != nullptr || leaf.type->size == known.type->size) &&
           (known.map == nullptr || leaf.map == nullptr ? known.map == leaf.map
                                                        : *known.map == *leaf.map);
  };
  const auto index = std::ranges::find_if(leaves, is_same) - leaves.begin();
  if (index == std::ssize(leaves)) leaves.push_back(leaf);
  return {.index = narrow(index)};
}

Pipeline::Port Pipeline::add(const Node& node, std::size_t output) {
  if (&node == source_) return {Port::Kind::given, 0, narrow(output)};
  if (const IndexMap* map = node.index_map()) {
    const Extra& shown = node.call.extras[0];
    return shown.value->producer ? add({shown.value, shown.type})
                                 : add_leaf({shown.value.get(), shown.type, false, map});
  }
  std::size_t index = std::ranges::find(stages, &node, &Stage::node) - stages.begin();
  if (index == stages.size()) {
    SmallVector<Port, 2> inputs;
    for (const Operand& input : node.call.inputs) inputs.push_back(add(input));
    index = stages.size();
    stages.push_back({&node, std::move(inputs)});
  }
  Port port = stages[index].inputs[0];
  if (node.pattern.role == Role::select) {
    port.guard = static_cast<std::uint8_t>(index + 1);
    return port;
  }
  return {Port::Kind::stage, port.guard, narrow(index), narrow(output)};
}

Pipeline Pipeline::only_results() const {
  Pipeline pipeline = *this;
  pipeline.sinks.clear();
  pipeline.folds.clear();
  return pipeline;
}

std::size_t Pipeline::widest_element() const {
  std::size_t widest = 0;
  for (const Leaf& leaf : leaves) {
    if (leaf.value != nullptr) widest = std::max(widest, leaf.type->size);
  }
  for (const Sink& sink : sinks) {
    if (sink.value != nullptr) widest = std::max(widest, sink.value->storage.element_size());
  }
  return widest;
}

std::size_t Pipeline::cost() const {
  std::size_t sum = 0;
  for (const Stage& stage : stages) sum += stage.node->call.function->common().effects.cost;
  return sum;
}

bool Pipeline::has_loops() const {
  return std::ranges::any_of(
      stages, [](const Stage& stage) { return stage.node->call.function->common().effects.loops; });
}

bool Pipeline::reads(const Value& value) const {
  return std::ranges::find(leaves, &value, &Leaf::value) != leaves.end();
}

bool Pipeline::has_ordered_folds() const {
  return std::ranges::any_of(folds, [](const Fold& fold) { return !fold.how.commutative; });
}

bool Pipeline::only_reads() const {
  return stages.empty() && std::ranges::none_of(leaves, &Leaf::map);
}

FoldDemands demands_of(const Pipeline& hook) {
  FoldDemands demands;
  for (const Pipeline::Fold& fold : hook.folds) demands.add(*fold.type, fold.how);
  return demands;
}

}  // namespace ossicle::graph
