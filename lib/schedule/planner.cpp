#include "schedule/planner.hpp"

#include "schedule/companions.hpp"
#include "schedule/costs.hpp"
#include "schedule/donors.hpp"

namespace ossicle::graph {
namespace {

using Keep = Wishes::Keep;
using Port = Pipeline::Port;

// Computing an anchor's result again takes a pass of its own.
constexpr Effort anchor_effort{std::size_t{1} << 20, 0};

template <class Nodes>
void sort_by_call(Nodes& nodes) {
  std::ranges::sort(nodes, {}, &Node::number);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
}

/// Turns a draft into hooks, and chooses what they store. The same calls give the same group,
/// whichever of them it is planned for.
class Builder {
 public:
  Builder(Draft& draft, Ends& ends, Keep keep, Group& group)
      : draft_(draft), ends_(ends), keep_(keep), group_(group) {}

  void build() {
    sort_by_call(ends_);
    sort_by_call(draft_.folds);
    sort_by_call(draft_.tallies);
    auto& members = group_.members;
    members.assign(draft_.body.nodes.begin(), draft_.body.nodes.end());
    members.insert(members.end(), draft_.loaded.nodes.begin(), draft_.loaded.nodes.end());
    members.insert(members.end(), draft_.scalars.begin(), draft_.scalars.end());
    members.insert(members.end(), draft_.paired.nodes.begin(), draft_.paired.nodes.end());
    if (draft_.anchor != nullptr) members.push_back(draft_.anchor);
    if (draft_.source != nullptr) members.push_back(draft_.source);
    sort_by_call(members);

    if (draft_.source != nullptr) return build_condensed();
    if (!draft_.joints.empty()) return build_chain();
    if (draft_.anchor != nullptr) return build_anchor(*draft_.anchor);
    group_.lead = !draft_.tallies.empty() ? draft_.tallies[0]
                  : !draft_.folds.empty() ? draft_.folds[0]
                                          : ends_.back();
    group_.load.shape = group_.lead->call.shape;
    for (Node* tally : draft_.tallies) {
      if (tally != group_.lead) group_.twins.push_back(tally);
      for (const Operand& input : tally->call.inputs) group_.load.add_result(input);
      add_results(*tally);
    }
    add_body(group_.load);
    choose_sinks(group_.load, {});
  }

 private:
  void build_chain() {
    group_.is_chain = true;
    group_.lead = *std::ranges::max_element(draft_.joints, {}, &Node::number);
    group_.load.shape = group_.lead->call.shape;
    add_body(group_.load);
    choose_sinks(group_.load, {});
  }

  void build_condensed() {
    Node& reduce = draft_.anchor != nullptr ? *draft_.anchor : *draft_.folds[0];
    group_.lead = &reduce;
    group_.source = draft_.source;
    Pipeline& hook = group_.condensing = Pipeline(reduce.call.shape, draft_.source);
    const Operand& input = reduce.call.inputs[0];
    Folding how = reduce.folding();
    how.start = nullptr;
    how.found = nullptr;
    hook.folds.push_back({hook.add(input), &reduce.call, input.type, how, nullptr});
    add_outputs(reduce);
  }

  void build_anchor(Node& anchor) {
    group_.lead = &anchor;
    group_.load.shape = anchor.call.shape;
    const std::size_t hooked = std::min(anchor.pattern.hooked_inputs, anchor.call.inputs.size());
    bool loads_once = true;
    for (std::size_t k = 0; k < hooked; ++k) {
      group_.load.add_result(anchor.call.inputs[k]);
      if (!group_.load.stages.empty() && anchor.loads(k) != Loads::once) loads_once = false;
    }
    add_outputs(anchor);
    if (loads_once) choose_sinks(group_.load, {});
  }

  void add_outputs(const Node& anchor) {
    if (anchor.pattern.has_store_hook) {
      group_.store = Pipeline(anchor.call.result_shape, &anchor);
      SmallVector<Effort> efforts;
      for (std::uint16_t k = 0; k < narrow(anchor.outputs.size()); ++k) {
        efforts.push_back(anchor_effort);
        offer(group_.store, {.kind = Port::Kind::given, .index = k}, anchor, k, efforts.back());
      }
      add_body(group_.store);
      choose_sinks(group_.store, {efforts.data(), efforts.size()});
    } else {
      add_results(anchor);
    }
  }

  /// A result that is gone gets a stand-in.
  void add_results(const Node& node) {
    for (std::size_t k = 0; k < node.outputs.size(); ++k) {
      std::shared_ptr<Value> value =
          node.outputs[k] != nullptr ? node.outputs[k]->shared_from_this()
          : node.pattern.finds_sizes
              ? Value::unsized(*node.result_types[k])
              : Value::make(*node.result_types[k], node.call.result_shape.size(),
                            node.call.share_of(node.call.result_shape));
      group_.results.push_back(value.get());
      if (value) group_.outputs.push_back({std::move(value)});
    }
  }

  void add_body(Pipeline& hook) {
    for (const Node* node : ends_) {
      const Role role = node->pattern.role;
      const bool is_joint = group_.is_chain && node->pattern.link != Link::none;
      if (role != Role::each && role != Role::scalar && !is_joint) continue;
      const Port port = hook.add(*node);
      Effort unused;
      if (node->index_map() != nullptr) offer(hook, port, *node, 0, unused);
    }
    for (const Node* fold : draft_.folds) {
      const Operand& input = fold->call.inputs[0];
      hook.folds.push_back(
          {hook.add(input), &fold->call, input.type, fold->folding(), fold->outputs[0]});
      group_.outputs.push_back({fold->outputs[0]->shared_from_this()});
    }
  }

  /// Stores a node's result if it is wanted or worth it, which lowers its effort to that of a read.
  void offer(Pipeline& hook, const Port& port, const Node& node, std::size_t output,
             Effort& effort) {
    Value* value = node.outputs[output];
    if (value == nullptr) return;
    if (std::ranges::find(ends_, &node) == ends_.end()) {
      const auto is_outside = [&](const Reading& reading) { return !draft_.has(reading.node); };
      const auto is_stored = [&](const Group::Output& stored) {
        return stored.value.get() == value;
      };
      if (keep_ == Keep::nothing || std::ranges::any_of(group_.outputs, is_stored)) return;
      if (!(keep_ == Keep::all_live && value->is_owned()) &&
          !is_worth_storing(*value, effort, std::ranges::any_of(value->readers, is_outside))) {
        return;
      }
      group_.is_generous = true;
    }
    hook.sinks.push_back({port, value});
    group_.outputs.push_back({value->shared_from_this()});
    effort = {0, value->storage.element_size()};
  }

  void choose_sinks(Pipeline& hook, std::span<const Effort> given) {
    SmallVector<Effort, 16> efforts;
    for (std::uint16_t s = 0; s < narrow(hook.stages.size()); ++s) {
      const auto& [node, inputs] = hook.stages[s];
      Effort effort{effects_of(*node).cost, 0};
      for (const Extra& extra : node->call.extras) {
        if (extra.kind == Extra::Kind::container || extra.kind == Extra::Kind::image) {
          effort.bytes += extra.type->size;
        }
        effort.has_scalars |= node->pattern.role == Role::each && extra.value &&
                              extra.value->producer &&
                              extra.value->producer->pattern.role == Role::scalar;
      }
      for (auto input = inputs.begin(); input != inputs.end(); ++input) {
        if (std::find(inputs.begin(), input, *input) != input) continue;
        // A chain that computes cells again gets the totals of their rows on its way.
        if (group_.is_chain && input->kind == Port::Kind::stage &&
            hook.stages[input->index].node->call.result_shape != node->call.shape) {
          continue;
        }
        const Effort below = input->kind == Port::Kind::stage ? efforts[input->index]
                             : input->kind == Port::Kind::given
                                 ? given[input->index]
                                 : effort_of(hook.leaves[input->index]);
        effort = {effort.cost + below.cost, effort.bytes + below.bytes,
                  effort.has_scalars || below.has_scalars};
      }
      const Link link = node->pattern.link;
      if (link == Link::row_fold || link == Link::row_scan) effort = anchor_effort;
      if (link == Link::window)
        effort.cost += node->call.function->common().reads.count.value_or(0);
      efforts.push_back(effort);
      if (node->pattern.role == Role::select || inputs[0].guard != 0) continue;
      for (std::uint16_t k = 0; k < narrow(node->outputs.size()); ++k) {
        Effort own = effort;
        offer(hook, {Port::Kind::stage, 0, s, k}, *node, k, own);
        if (own.cost < effort.cost || own.bytes < effort.bytes ||
            own.has_scalars != effort.has_scalars)
          efforts.back() = own;
      }
    }
  }

  static Effort effort_of(const Pipeline::Leaf& leaf) {
    const bool is_read =
        leaf.value != nullptr && (leaf.map == nullptr || !repeats(*leaf.map)) &&
        leaf.value->storage.filling({0, leaf.value->storage.capacity()}) == nullptr;
    return {0, is_read ? leaf.type->size : 0};
  }

  Draft& draft_;
  Ends& ends_;
  Keep keep_;
  Group& group_;
};

}  // namespace

Obstacle plan(Node& wanted, const Wishes& wishes, Group& group) {
  Draft draft;
  if (const Obstacle obstacle = draft_for(wanted, draft)) return obstacle;
  Ends ends{&wanted};
  const bool takes_more = draft.joints.empty() && draft.source == nullptr;
  for (const std::shared_ptr<Node>& fold : wishes.folds) {
    if (!takes_more || draft.has(fold.get()) || fold->outputs[0] == nullptr) continue;
    if (const Obstacle obstacle = draft.add(*fold)) return obstacle;
    ends.push_back(fold.get());
  }
  if (wishes.companions) add_companions(draft, ends, wishes.keep == Keep::all_live);
  group.is_generous = ends.size() > 1;
  group.ends = ends.size();
  Builder(draft, ends, wishes.keep, group).build();
  if (wishes.donations) find_donors(group);
  return {};
}

}  // namespace ossicle::graph
