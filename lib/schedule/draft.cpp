#include "schedule/draft.hpp"

#include "launch/limits.hpp"
#include "schedule/costs.hpp"

namespace ossicle::graph {
namespace {

// Longer kernels gain little: the traffic that is left is a small share of what was saved.
constexpr std::size_t most_calls = 16;
constexpr std::size_t most_arrays = 12;
constexpr std::size_t most_folds = 8;
constexpr std::size_t most_scalars = 12;
// Every device with images takes this many samplers, and more images.
constexpr std::size_t most_images_and_samplers = 16;

constexpr const char* needs_own_kernel = " needs a kernel of its own before ";

bool is_busy(const Node& node) {
  return node.runner != std::thread::id() && node.runner != std::this_thread::get_id();
}

/// At most what a kernel takes for a call's results and extras.
std::size_t argument_bytes(const Node& node) {
  const std::size_t buffers = node.pattern.role == Role::fold ? 3
                              : node.pattern.role == Role::scalar
                                  ? node.call.inputs.size()
                                  : node.call.function->signature().results.size();
  return buffers * buffer_argument_bytes + (node.call.extras.empty() ? 0 : extra_bytes(node.call));
}

bool leaves_room(const Call& call, std::size_t bytes) {
  return std::ranges::all_of(call.partition, [&](const storage::Part& part) {
    return bytes <= part.device->traits().max_parameter_bytes / 2;
  });
}

bool has_options_of(const Function& function, const Call& call) {
  return function.has_options_of(*call.function) &&
         (!call.second || function.has_options_of(*call.second));
}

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

const char* reason_not_to_fuse(const Node& node, std::size_t input) {
  const Call& consumer = node.call;
  const Value& value = *consumer.inputs[input].value;
  const Node& producer = *value.whole().producer;
  const Role role = producer.pattern.role;
  if (value.base || role == Role::update || role == Role::fold || role == Role::tally) {
    return needs_own_kernel;
  }
  if (consumer.runs_item_by_item()) return " cannot join the fixed work-items of ";
  if (node.loads(input) == Loads::stored) return " would be computed at every read of ";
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

/// For a consumer in whose kernel a work-item has many elements.
const char* reason_by_cost(const Node& node, std::size_t input) {
  SmallVector<Node*, 16> nodes;
  collect_producers(node.call.inputs[input], nodes);
  Producers producers{{nodes.data(), nodes.size()}};
  for (const Node* producer : nodes) producers.cost += effects_of(*producer).cost;
  if (const char* reason = node.refuses(input, producers)) return reason;
  if (is_heavy(producers) && lacks_parallelism(node.call))
    return " is more parallel alone than in ";
  if (!fits(*node.call.inputs[input].value, 3)) return nullptr;
  if (producers.cost >= node.most_loaded_cost()) return " is worth storing before ";
  const bool is_repeated =
      node.loads(input) == Loads::again && is_expensive(producers.cost, node.call);
  return is_repeated ? " would be computed twice by " : nullptr;
}

Value* any_result(const Node& node) {
  const auto found = std::ranges::find_if(node.outputs, std::identity());
  return found != node.outputs.end() ? *found : nullptr;
}

bool has_one_reader(const Value& value) {
  return std::ranges::all_of(value.readers, [&](const Reading& reading) {
    return reading.node == value.readers.front().node;
  });
}

}  // namespace

void collect_producers(const Operand& input, SmallVector<Node*, 16>& nodes) {
  Node* producer = input.value ? input.value->producer.get() : nullptr;
  if (producer == nullptr || std::ranges::find(nodes, producer) != nodes.end()) return;
  nodes.push_back(producer);
  for (const Operand& below : producer->call.inputs) collect_producers(below, nodes);
}

bool leaves_room(const Call& call) {
  const std::size_t buffers = call.inputs.size() + call.function->signature().results.size();
  return leaves_room(call, extra_bytes(call) + buffers * buffer_argument_bytes);
}

Obstacle Draft::add(Node& node) {
  if (is_busy(node)) return {.is_busy = true};
  const Role role = node.pattern.role;
  const bool is_anchor = role == Role::select || role == Role::update || role == Role::other;
  if (is_anchor) anchor = &node;
  if (role == Role::fold) folds.push_back(&node);
  if (role == Role::tally) tallies.push_back(&node);
  const Obstacle obstacle =
      is_anchor ? add_arguments(node, loaded, {}) : add_stage(node, body, {role == Role::fold});
  return obstacle ? obstacle : check(node);
}

Obstacle Draft::add_stage(Node& node, Side& side, Guarding guarding) {
  if (side.has(&node)) return {};
  side.nodes.push_back(&node);
  return add_arguments(node, side, guarding);
}

Obstacle Draft::add_arguments(Node& node, Side& side, Guarding guarding) {
  for (const Extra& extra : node.call.extras) {
    if (!extra.value || !extra.value->whole().producer) continue;
    if (const Obstacle obstacle = add_scalar(*extra.value, node)) return obstacle;
  }
  for (std::size_t k = 0; k < node.call.inputs.size(); ++k) {
    Value* value = node.call.inputs[k].value.get();
    if (value == nullptr) continue;
    if (!value->whole().producer) {
      if (std::ranges::find(side.arrays, value) == side.arrays.end()) side.arrays.push_back(value);
    } else if (const Obstacle obstacle = add_input(node, k, side, guarding)) {
      return obstacle;
    }
  }
  return {};
}

Obstacle Draft::add_input(Node& node, std::size_t input, Side& side, Guarding guarding) {
  Value& value = *node.call.inputs[input].value;
  Node& producer = *value.whole().producer;
  if (is_busy(producer)) return {.is_busy = true};
  if (const char* reason = reason_not_to_fuse(node, input)) return {&value, reason, &node};

  guarding.is_possible = guarding.is_possible && value.is_unsized && &producer != anchor &&
                         !(value.is_owned() && value.named) && has_one_reader(value) &&
                         !is_expensive(guarding.cost, node.call);
  guarding.cost += effects_of(producer).cost;
  const Role role = producer.pattern.role;
  const bool is_stage =
      role == Role::each || role == Role::scalar || (role == Role::select && guarding.is_possible);
  const bool is_open = &side == &body && tallies.empty();
  if (!is_stage)
    return is_open ? add_anchor(value, node) : Obstacle{&value, needs_own_kernel, &node};

  if (const Obstacle below = add_stage(producer, side, guarding)) {
    // The stages above an anchor had better go with it.
    const bool ends_a_chain = node.pattern.role != Role::each && !is_open;
    return ends_a_chain && below.reason == needs_own_kernel ? Obstacle{&value, below.reason, &node}
                                                            : below;
  }
  const bool is_elementwise = node.pattern.role == Role::each || node.pattern.role == Role::scalar;
  if (is_elementwise || node.call.is_unsized || (is_open && anchor != nullptr)) return {};
  const char* reason = reason_by_cost(node, input);
  return reason != nullptr ? Obstacle{&value, reason, &node} : Obstacle();
}

Obstacle Draft::add_anchor(Value& result, const Node& consumer) {
  Node& producer = *result.producer;
  if (!producer.pattern.has_store_hook || (anchor != nullptr && anchor != &producer)) {
    return {&result, needs_own_kernel, &consumer};
  }
  anchored_ = &result;
  return std::exchange(anchor, &producer) == nullptr ? add_arguments(producer, loaded, {})
                                                     : Obstacle();
}

Obstacle Draft::add_scalar(Value& scalar, const Node& consumer) {
  Node& producer = *scalar.whole().producer;
  if (is_busy(producer)) return {.is_busy = true};
  const auto can_compute = [&](const storage::Part& part) {
    const runtime::Traits& traits = part.device->traits();
    return (traits.doubles || !producer.call.function->common().doubles) &&
           (traits.exact_division || !effects_of(producer).floats);
  };
  const Call& call = consumer.call;
  if (producer.pattern.role != Role::scalar || producer.call.devices != call.devices ||
      call.runs_item_by_item() || !has_options_of(*producer.call.function, call) ||
      !std::ranges::all_of(call.partition, can_compute)) {
    return {&scalar, " is an extra argument of ", &consumer};
  }
  if (std::ranges::find(scalars, &producer) != scalars.end()) return {};
  scalars.push_back(&producer);
  for (const Operand& input : producer.call.inputs) {
    if (!input.value->producer) continue;
    if (const Obstacle obstacle = add_scalar(*input.value, consumer)) return obstacle;
  }
  return {};
}

bool Draft::is_too_large() const {
  std::size_t calls = 0, images = 0;
  const std::size_t arrays = loaded.arrays.size() + body.arrays.size();
  std::size_t bytes = arrays * buffer_argument_bytes;
  const auto add = [&](const Node* node) {
    const Role role = node->pattern.role;
    calls += role == Role::fold || role == Role::scalar ? 0 : 1;
    bytes += argument_bytes(*node);
    for (const Extra& extra : node->call.extras) {
      if (extra.kind == Extra::Kind::image || extra.kind == Extra::Kind::sampler) ++images;
    }
  };
  if (anchor != nullptr) add(anchor);
  std::ranges::for_each(loaded.nodes, add);
  std::ranges::for_each(body.nodes, add);
  std::ranges::for_each(scalars, add);
  return calls > most_calls || arrays > most_arrays || folds.size() > most_folds ||
         scalars.size() > most_scalars || images > most_images_and_samplers ||
         !leaves_room((anchor != nullptr ? anchor : body.nodes[0])->call, bytes);
}

Obstacle Draft::check_threads() const {
  // A Filter or an anchor sets the order of a total, which must not depend on who comes first.
  for (const Node* fold : folds) {
    const auto is_foreign_filter = [&](const Node* stage) {
      return stage->pattern.role == Role::select && stage->ledger != fold->ledger;
    };
    const auto filter = std::ranges::find_if(body.nodes, is_foreign_filter);
    const Node* source = filter != body.nodes.end() ? *filter : anchor;
    if (source != nullptr && source->ledger != fold->ledger) {
      return {any_result(*source), " was called by another thread than ", fold};
    }
  }
  return {};
}

Obstacle Draft::check(Node& node) const {
  const std::size_t members = (anchor != nullptr ? 1 : 0) + loaded.nodes.size() + body.nodes.size();
  if (members + scalars.size() > 1 && is_too_large()) {
    // A sibling may have nothing pending below it, and is then its own obstacle.
    Obstacle largest{any_result(node), " would make too large a kernel with ", &node};
    std::size_t most = 0;
    const auto weigh = [&](const std::shared_ptr<Value>& value) {
      SmallVector<Node*, 16> below;
      collect_producers({value}, below);
      if (below.size() <= most) return;
      most = below.size();
      largest.value = value.get();
    };
    for (const Operand& input : node.call.inputs) weigh(input.value);
    for (const Extra& extra : node.call.extras) weigh(extra.value);
    return largest;
  }
  if (const Obstacle obstacle = check_threads()) return obstacle;
  if (anchor == nullptr || body.nodes.empty()) return {};

  Value* result = anchored_ != nullptr ? anchored_ : any_result(node);
  std::size_t cost = 0;
  for (const Node* stage : body.nodes) {
    cost += effects_of(*stage).cost;
    if (!loaded.has(stage) || !is_expensive(effects_of(*stage).cost, stage->call)) continue;
    return {any_result(*stage), " would be computed twice by ", anchor};
  }
  if (is_expensive(cost, anchor->call) || cost >= anchor->most_stored_cost())
    return {result, " has no room for the arithmetic of ", &node};
  const FoldDemands demands = demands_of({folds.data(), folds.size()});
  if (folds.empty() ||
      (have_room(demands, anchor->call.partition) && anchor->takes_folds(demands))) {
    return {};
  }
  return {result, " is faster apart from ", &node};
}

}  // namespace ossicle::graph
