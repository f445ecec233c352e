#include "schedule/draft.hpp"

#include "launch/limits.hpp"
#include "schedule/costs.hpp"
#include "schedule/refusals.hpp"

namespace ossicle::graph {
namespace {

// Longer kernels gain little: the traffic that is left is a small share of what was saved.
constexpr std::size_t most_calls = 16;
constexpr std::size_t most_arrays = 12;
constexpr std::size_t most_folds = 8;
constexpr std::size_t most_scalars = 12;
// Every device with images takes this many samplers, and more images.
constexpr std::size_t most_images_and_samplers = 16;

bool has_one_reader(const Value& value) {
  return std::ranges::all_of(value.readers, [&](const Reading& reading) {
    return reading.node == value.readers.front().node;
  });
}

bool may_be_stored(const Value* value) {
  return value != nullptr && (value->is_owned() || !has_one_reader(*value));
}

/// At most what a kernel takes for a call's results and extras.
std::size_t argument_bytes(const Node& node) {
  const Role role = node.pattern.role;
  const std::size_t buffers = role == Role::fold     ? 3
                              : role == Role::scalar ? node.call.inputs.size()
                              : role == Role::each
                                  ? std::ranges::count_if(node.outputs, may_be_stored)
                                  : node.call.function->signature().results.size();
  const std::size_t bytes = buffers * buffer_argument_bytes;
  // A view has its source, an offset, and an extent and a stride for each axis.
  if (const IndexMap* map = node.index_map())
    return bytes + buffer_argument_bytes + (1 + 2 * map->axes.size()) * sizeof(Index);
  return bytes + (node.call.extras.empty() ? 0 : extra_bytes(node.call));
}

bool leaves_room(const Call& call, std::size_t bytes) {
  return std::ranges::all_of(call.partition, [&](const storage::Part& part) {
    return bytes <= part.device->traits().max_parameter_bytes / 2;
  });
}

Value* any_result(const Node& node) {
  const auto found = std::ranges::find_if(node.outputs, std::identity());
  return found != node.outputs.end() ? *found : nullptr;
}

}  // namespace

bool leaves_room(const Call& call) {
  const std::size_t buffers = call.inputs.size() + call.function->signature().results.size();
  return leaves_room(call, extra_bytes(call) + buffers * buffer_argument_bytes);
}

Obstacle draft_for(Node& node, Draft& draft) {
  const Obstacle obstacle = draft.add(node);
  if (obstacle.value == nullptr) return obstacle;
  const Role role = obstacle.value->whole().producer->pattern.role;
  if (role == Role::fold || role == Role::scalar) return obstacle;
  Draft chain;
  if (!chain.add_to_chain(node)) return obstacle;
  draft = std::move(chain);
  return {};
}

Obstacle Draft::add(Node& node) {
  if (is_busy(node)) return {.is_busy = true};
  const Role role = node.pattern.role;
  const bool is_anchor = role == Role::select || role == Role::update || role == Role::other;
  if (is_anchor) anchor = &node;
  if (role == Role::fold) folds.push_back(&node);
  if (role == Role::tally) tallies.push_back(&node);
  if (role == Role::fold && anchor == nullptr && body.nodes.empty()) source = source_for(node);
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
  if (node.pattern.folds_lines) source = source_for(node);
  for (const Extra& extra : node.call.extras) {
    if (!extra.value || !extra.value->whole().producer) continue;
    if (node.index_map() != nullptr) return {extra.value.get(), " is stored for ", &node};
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

  // Its Reduce has the side to itself.
  const bool is_condensed = source != nullptr && &side == (anchor != nullptr ? &loaded : &body);
  if (&producer == source && is_condensed) {
    return std::exchange(has_source_, true) ? Obstacle() : add_arguments(producer, paired, {});
  }

  guarding.is_possible = guarding.is_possible && value.is_unsized && &producer != anchor &&
                         !(value.is_owned() && value.named) && has_one_reader(value) &&
                         !is_expensive(guarding.cost, node.call);
  guarding.cost += effects_of(producer).cost;
  const Role role = producer.pattern.role;
  const bool is_stage =
      role == Role::each || role == Role::scalar || (role == Role::select && guarding.is_possible);
  const bool is_open = &side == &body && tallies.empty() && !is_condensed;
  if (!is_stage)
    return is_open ? add_anchor(value, node) : Obstacle{&value, needs_own_kernel, &node};

  if (const Obstacle below = add_stage(producer, side, guarding)) {
    // The stages above an anchor had better go with it.
    const bool ends_a_chain = node.pattern.role != Role::each && !is_open && !is_condensed;
    return ends_a_chain && below.reason == needs_own_kernel ? Obstacle{&value, below.reason, &node}
                                                            : below;
  }
  const bool is_elementwise = node.pattern.role == Role::each || node.pattern.role == Role::scalar;
  if (is_elementwise || is_condensed || node.call.is_unsized || (is_open && anchor != nullptr)) {
    return {};
  }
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
  std::size_t arrays = paired.arrays.size() + loaded.arrays.size() + body.arrays.size();
  std::size_t bytes = arrays * buffer_argument_bytes;
  const auto add = [&](const Node* node) {
    const Role role = node->pattern.role;
    if (role != Role::fold && role != Role::scalar) ++(node->index_map() ? arrays : calls);
    bytes += argument_bytes(*node);
    for (const Extra& extra : node->call.extras) {
      if (extra.kind == Extra::Kind::image || extra.kind == Extra::Kind::sampler) ++images;
    }
  };
  if (anchor != nullptr) add(anchor);
  if (source != nullptr) add(source);
  std::ranges::for_each(paired.nodes, add);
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
    const Node* setter = filter != body.nodes.end() ? *filter : anchor;
    if (setter != nullptr && setter->ledger != fold->ledger) {
      return {any_result(*setter), " was called by another thread than ", fold};
    }
  }
  return {};
}

Obstacle Draft::check(Node& node) const {
  const std::size_t members = (anchor != nullptr ? 1 : 0) + (source != nullptr ? 1 : 0) +
                              loaded.nodes.size() + body.nodes.size();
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
  if (is_early && folds.empty() && anchor->condensing_cost()) return {};

  Value* result = anchored_ != nullptr ? anchored_ : any_result(node);
  std::size_t cost = 0;
  for (const Node* stage : body.nodes) {
    cost += effects_of(*stage).cost;
    if (needs_tiles(*stage)) return {result, " has no tiles for the input of ", &node};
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
