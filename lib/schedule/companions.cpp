#include "schedule/companions.hpp"

#include <ranges>

#include "schedule/costs.hpp"

namespace ossicle::graph {
namespace {

// A value may have any number of readers, so only the latest are looked at.
constexpr std::size_t most_visits = 64;
constexpr std::size_t most_ends = 12;
constexpr std::size_t most_tallies = 4;

bool is_heavy(const Draft::Side& side) {
  Producers all{{side.nodes.data(), side.nodes.size()}};
  for (const Node* node : side.nodes) all.cost += effects_of(*node).cost;
  return is_heavy(all);
}

bool is_lost(const Node& node) {
  bool lost = false;
  for_each_value(node.call, [&](const Value& value) { lost |= value.whole().failure != nullptr; });
  return lost;
}

bool has_orphan(const Node& node) {
  return std::ranges::any_of(node.call.inputs, [](const Operand& input) {
    return input.value && !input.value->producer && !input.value->whole().is_owned();
  });
}

class Search {
 public:
  Search(Draft& draft, Ends& ends, bool all_live)
      : draft_(draft), ends_(ends), wanted_(*ends[0]), all_live_(all_live) {}

  void run() {
    if (draft_.anchor != nullptr) visit_results(*draft_.anchor);
    // The lists grow meanwhile.
    for (std::size_t nodes = 0, arrays = 0; visits_ < most_visits;) {
      if (nodes < draft_.body.nodes.size()) {
        visit_results(*draft_.body.nodes[nodes++]);
      } else if (arrays < draft_.body.arrays.size()) {
        visit_readers(*draft_.body.arrays[arrays++]);
      } else {
        break;
      }
    }
  }

 private:
  void visit_results(const Node& node) {
    if (node.pattern.role == Role::fold || node.pattern.role == Role::tally) return;
    for (const Value* value : node.outputs) {
      if (value != nullptr) visit_readers(*value);
    }
  }

  void visit_readers(const Value& value) {
    const List<Reading>& readers = value.whole().readers;
    for (auto reading = readers.rbegin(); reading != readers.rend() && visits_ < most_visits;
         ++reading) {
      Node& node = *reading->node;
      if (draft_.has(&node) && std::ranges::find(ends_, &node) != ends_.end()) continue;
      ++visits_;
      const auto is_input = [&](const Operand& input) { return input.value.get() == &value; };
      if (draft_.has(&node) || !is_eligible(node) ||
          std::ranges::none_of(node.call.inputs, is_input)) {
        continue;
      }
      if (!is_due(node) || !try_to_add(node)) visit_results(node);
    }
  }

  bool is_eligible(const Node& node) const {
    const Role role = node.pattern.role;
    return (role == Role::each || role == Role::fold || role == Role::tally ||
            role == Role::select) &&
           node.ledger == wanted_.ledger && node.runner == std::thread::id() && !node.reported &&
           node.call.devices == wanted_.call.devices &&
           node.call.function->has_options_of(*wanted_.call.function);
  }

  /// Whether the call will have to store a result anyway.
  bool is_due(const Node& node) const {
    return std::ranges::any_of(node.outputs, [&](const Value* value) {
      if (value == nullptr || node.pattern.role == Role::select) return false;
      if (node.pattern.role != Role::each) return true;
      if (!value->is_owned() || all_live_) return value->is_owned();
      // The next step of a loop has no use for it if it has to keep the last one's input.
      const auto is_being_made = [](const Reading& reading) {
        return reading.node->outputs.empty();
      };
      const bool is_last = value->readers.empty() ||
                           (has_orphan(node) && std::ranges::all_of(value->readers, is_being_made));
      return value->named && is_last && !node.computed_before && fits(*value, 8);
    });
  }

  bool has_the_elements(const Call& call) const {
    const Node* anchor = draft_.anchor;
    if (anchor == nullptr) {
      return call.shape == wanted_.call.shape && call.partition == wanted_.call.partition;
    }
    if (anchor->pattern.finds_sizes) return call.is_unsized;
    return call.shape == anchor->call.result_shape && call.partition == anchor->result_parts();
  }

  bool try_to_add(Node& node) {
    if (ends_.size() >= most_ends || !has_the_elements(node.call)) return false;
    if (node.pattern.role == Role::tally && !has_room_for_tally(node)) return false;
    Draft larger = draft_;
    if (larger.add(node) || larger.anchor != draft_.anchor || is_heavy(larger.body)) return false;
    const auto added = std::span(larger.body.nodes.data(), larger.body.nodes.size())
                           .subspan(draft_.body.nodes.size());
    if (std::ranges::any_of(added, [](const Node* stage) { return is_lost(*stage); })) return false;
    const std::size_t keepers = larger.folds.size() + (larger.tallies.empty() ? 0 : 1);
    if (keepers > 1 &&
        !have_room(demands_of({larger.folds.data(), larger.folds.size()}), node.call.partition)) {
      return false;
    }
    draft_ = std::move(larger);
    ends_.push_back(&node);
    return true;
  }

  bool has_room_for_tally(const Node& node) const {
    const auto& tallies = draft_.tallies;
    return draft_.anchor == nullptr && tallies.size() < most_tallies &&
           (tallies.empty() || (tallies[0]->is_twin_of(node) && node.is_twin_of(*tallies[0])));
  }

  Draft& draft_;
  Ends& ends_;
  const Node& wanted_;
  bool all_live_;
  std::size_t visits_ = 0;
};

/// Finds the other Reduces of rows that would read what a draft reads.
class RowSearch {
 public:
  explicit RowSearch(const Draft& draft) : draft_(draft) {
    for (const Draft::Side* side : {&draft.loaded, &draft.body}) {
      for (const Value* array : side->arrays) visit(*array);
    }
  }

  SmallVector<Node*> found;

 private:
  void visit(const Value& value) {
    for (const Reading& reading : value.whole().readers | std::views::reverse) {
      if (++visits_ > most_visits) return;
      Node& node = *reading.node;
      const Value* result = node.outputs.empty() ? nullptr : node.outputs[0];
      if (result == nullptr || node.runner != std::thread::id() || node.reported) continue;
      if (node.pattern.link == Link::row_fold && !draft_.has(&node) &&
          std::ranges::count(found, &node) == 0 && result->is_owned() && !is_lost(node)) {
        found.push_back(&node);
      }
      if (node.pattern.role == Role::each || node.pattern.link == Link::row_fold) visit(*result);
    }
  }

  const Draft& draft_;
  std::size_t visits_ = 0;
};

void add_row_folds(Draft& draft, Ends& ends) {
  for (Node* sibling : RowSearch(draft).found) {
    if (ends.size() >= most_ends || draft.has(sibling)) continue;
    Draft chain = draft.joints.empty() ? Draft() : draft;
    if ((draft.joints.empty() && !chain.add_to_chain(*ends[0])) || !chain.add_to_chain(*sibling) ||
        std::ranges::any_of(chain.body.nodes, [](const Node* node) { return is_lost(*node); })) {
      continue;
    }
    draft = std::move(chain);
    ends.push_back(sibling);
  }
}

}  // namespace

void add_companions(Draft& draft, Ends& ends, bool all_live) {
  const Node& wanted = *ends[0];
  const Node* lead = draft.joints.empty() ? draft.anchor : draft.joints[0];
  const Link link = lead != nullptr ? lead->pattern.link : Link::none;
  if (link == Link::row_fold && draft.source == nullptr && ends.size() == 1) {
    add_row_folds(draft, ends);
  }
  if (!draft.joints.empty() || (draft.source != nullptr && draft.anchor == nullptr)) return;
  const bool is_open = draft.anchor == nullptr || draft.anchor->pattern.has_store_hook;
  if (is_open && wanted.pattern.role != Role::scalar && !wanted.call.partition.empty()) {
    Search(draft, ends, all_live).run();
  }
}

}  // namespace ossicle::graph
