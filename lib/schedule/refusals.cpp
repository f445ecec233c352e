#include "schedule/refusals.hpp"

#include "schedule/costs.hpp"

namespace ossicle::graph {
namespace {

/// Whether a consumer's devices might fetch each other's elements from a host copy that has changed
/// since the producer's call.
bool would_see_host(const Operand& input, const Call& consumer) {
  const bool keeps_to_part =
      consumer.function->signature().reads == detail::Signature::Reads::elements &&
      !consumer.second;
  if (consumer.partition.size() <= 1 || keeps_to_part) return false;
  SmallVector<Node*, 16> producers;
  collect_producers(input, producers);
  return std::ranges::any_of(producers, [](const Node* node) {
    return std::ranges::any_of(node->call.inputs, [](const Operand& read) {
      return read.value && read.value->storage.is_apart();
    });
  });
}

/// Which device gets an element that a Filter has kept is not known, so all must round alike.
bool is_alike_everywhere(const Call& call) {
  storage::Partition all;
  for (std::size_t d = 0; d < call.devices->size(); ++d) {
    all.push_back({&(*call.devices)[d], {}});
    if (&all[d].device->hardware() != &all[0].device->hardware()) return false;
  }
  return is_alike_on(call, all);
}

/// The Maps and Zips between a Reduce and a call that can condense.
struct Way {
  /// Returns whether the input depends on that call.
  bool follow(const Operand& input) {
    if (!input.value) return false;
    Node* producer = input.value->producer.get();
    const IndexMap* map = producer != nullptr ? producer->index_map() : nullptr;
    if (producer == nullptr || map != nullptr) {
      reads_matrix |=
          map != nullptr ? !repeats(*map) : !input.value->storage.filling({0, input.shape.size()});
      return false;
    }
    if (producer->call.result_shape != input.shape) return false;
    if (std::ranges::count(values, input.value.get()) > 0) return true;
    if (std::ranges::count(nodes, producer) > 0) return false;
    nodes.push_back(producer);
    if (source == nullptr && producer->condensing_cost()) source = producer;
    bool depends = producer == source;
    if (producer->pattern.role == Role::each) {
      cost += effects_of(*producer).cost;
      for (const Operand& below : producer->call.inputs) depends |= follow(below);
    }
    if (depends) values.push_back(input.value.get());
    return depends;
  }

  Node* source = nullptr;
  SmallVector<Node*, 16> nodes;
  SmallVector<const Value*, 16> values;
  std::size_t cost = 0;
  bool reads_matrix = false;
};

}  // namespace

void collect_producers(const Operand& input, SmallVector<Node*, 16>& nodes) {
  Node* producer = input.value ? input.value->producer.get() : nullptr;
  if (producer == nullptr || std::ranges::find(nodes, producer) != nodes.end()) return;
  nodes.push_back(producer);
  for (const Operand& below : producer->call.inputs) collect_producers(below, nodes);
}

bool has_options_of(const Function& function, const Call& call) {
  return function.has_options_of(*call.function) &&
         (!call.second || function.has_options_of(*call.second));
}

const char* reason_not_to_fuse(const Node& node, std::size_t input) {
  const Call& consumer = node.call;
  const Value& value = *consumer.inputs[input].value;
  const Node& producer = *value.whole().producer;
  const Role role = producer.pattern.role;
  if (value.base || role == Role::update || role == Role::fold || role == Role::tally) {
    return needs_own_kernel;
  }
  const bool is_view = producer.index_map() != nullptr;
  if (consumer.runs_item_by_item() && !is_view) return " cannot join the fixed work-items of ";
  if (node.loads(input) == Loads::stored) return " would be computed at every read of ";
  if (is_view && producer.call.devices == consumer.devices) return nullptr;
  if (!has_options_of(*consumer.function, producer.call) ||
      !has_options_of(*producer.call.function, consumer)) {
    return " has other build options than ";
  }
  if (would_see_host(consumer.inputs[input], consumer)) {
    return " has inputs that the host may change before ";
  }
  if (consumer.is_unsized) {
    if (node.pattern.role == Role::fold) return nullptr;
    if (node.pattern.role != Role::each) return " must find its size before ";
    return is_alike_everywhere(consumer) ? nullptr : " is on devices that differ for ";
  }
  // Another device might round differently.
  const storage::Partition& parts = producer.call.partition;
  const bool same_parts = producer.call.result_shape != consumer.shape
                              ? parts.size() == 1 && consumer.partition.size() == 1 &&
                                    parts[0].device == consumer.partition[0].device
                          : producer.call.shape == consumer.shape
                              ? parts == consumer.partition
                              : producer.result_parts() == consumer.partition;
  return same_parts && producer.call.devices == consumer.devices
             ? nullptr
             : " has other devices or parts than ";
}

const char* reason_by_cost(const Node& node, std::size_t input) {
  SmallVector<Node*, 16> nodes;
  collect_producers(node.call.inputs[input], nodes);
  Producers producers{{nodes.data(), nodes.size()}};
  for (const Node* producer : nodes) producers.cost += effects_of(*producer).cost;
  if (const char* reason = node.refuses(input, producers)) return reason;
  // A fold in any order takes tiles as they come, and AllPairs reads rows and columns alike.
  const bool takes_tiles = node.pattern.role == Role::fold
                               ? node.folding().commutative && node.call.work_group_size == 0
                               : node.pattern.hooked_inputs == 0;
  if (!takes_tiles && std::ranges::any_of(nodes, [](Node* below) { return needs_tiles(*below); })) {
    return " is read faster in tiles than by ";
  }
  if (is_heavy(producers) && lacks_parallelism(node.call))
    return " is more parallel alone than in ";
  if (!fits(*node.call.inputs[input].value, 3)) return nullptr;
  if (producers.cost >= node.most_loaded_cost()) return " is worth storing before ";
  const bool is_repeated =
      node.loads(input) == Loads::again && is_expensive(producers.cost, node.call);
  return is_repeated ? " would be computed twice by " : nullptr;
}

bool needs_tiles(const Node& view) {
  return view.transposes() && !view.outputs.empty() && view.outputs[0] != nullptr &&
         fits(*view.outputs[0], 3);
}

Node* source_for(const Node& reduce) {
  Way way;
  if (reduce.call.is_unsized || !way.follow(reduce.call.inputs[0]) || way.source == nullptr ||
      way.source->ledger != reduce.ledger) {
    return nullptr;
  }
  const std::size_t cost = way.cost + *way.source->condensing_cost();
  const auto is_outside = [&](const Reading& reading) {
    return reading.node != &reduce && std::ranges::count(way.nodes, reading.node) == 0;
  };
  const auto is_better_stored = [&](const Value* value) {
    const bool is_used_again = std::ranges::any_of(value->readers, is_outside) ||
                               (value->is_owned() && value->producer->computed_before);
    // Its kernel would read a whole matrix against the grain.
    const bool pays = way.reads_matrix || (is_used_again && is_expensive(cost, reduce.call));
    return (pays && fits(*value, 3)) ||
           (value->is_owned() && value->named && cost >= heavy_cost && fits(*value, 8));
  };
  return std::ranges::any_of(way.values, is_better_stored) ? nullptr : way.source;
}

}  // namespace ossicle::graph
