#include "ir/node.hpp"

namespace ossicle::graph {

void FoldDemands::add(const Type& type, const Folding& how) {
  ordered |= !how.commutative;
  end_ = round_up(end_, type.alignment) + type.size;
  alignment_ = std::max(alignment_, type.alignment);
  bytes = round_up(round_up(end_, sizeof(std::uint32_t)) + sizeof(std::uint32_t), alignment_);
}

void Node::begin_reading() {
  std::size_t count = 0;
  for_each_value(call, [&](Value& /*value*/) { ++count; });
  readings_.reserve(count);  // they must not move
  for_each_value(call, [this](Value& value) {
    readings_.emplace_back().node = this;
    value.whole().readers.push_back(readings_.back());
    value.whole().enter_in(ledger);
  });
}

storage::Partition Node::result_parts() const {
  const std::size_t from = call.shape.slab_size(), to = call.result_shape.slab_size();
  storage::Partition parts = call.partition;
  if (pattern.finds_sizes || from == to) return parts;
  for (storage::Part& part : parts) {
    part.range = {part.range.begin / from * to, part.range.end / from * to};
  }
  return parts;
}

void Node::take_size() {
  const Value& value = *call.inputs[0].value;
  call.is_unsized = value.is_unsized;
  call.shape = call.is_unsized ? value.producer->call.shape : Shape{.columns = value.size};
  call.partition = call.is_unsized
                       ? value.producer->call.partition
                       : storage::partition(*call.devices, call.distribution, call.shape);
  for (Operand& input : call.inputs) input.shape = call.shape;
  if (pattern.keeps_shape) call.result_shape = call.shape;
}

}  // namespace ossicle::graph
