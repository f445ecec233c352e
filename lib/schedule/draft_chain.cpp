// The part of a Draft that makes chains.

#include "schedule/costs.hpp"
#include "schedule/draft.hpp"
#include "schedule/refusals.hpp"

namespace ossicle::graph {
namespace {

constexpr std::size_t most_joints = 8;
// Larger elements would leave a kernel room for too few.
constexpr std::size_t largest_element = 64;

bool is_window(const Node* node) { return node->pattern.link == Link::window; }

bool has_small_elements(const Node* node) {
  const auto is_small = [](const Type* type) { return type->size <= largest_element; };
  return std::ranges::all_of(node->result_types, is_small) &&
         std::ranges::all_of(node->call.inputs, is_small, &Operand::type);
}

}  // namespace

bool Draft::add_to_chain(Node& node) {
  if (node.pattern.role == Role::fold) folds.push_back(&node);
  return node.call.is_pure() && link(node) && is_good_chain(node);
}

bool Draft::link(Node& node) {
  if (body.has(&node)) return true;
  const Pattern& pattern = node.pattern;
  const bool is_plain = pattern.role == Role::each || std::ranges::count(folds, &node) > 0;
  if ((!is_plain && pattern.link == Link::none) || is_busy(node) || node.call.is_unsized ||
      node.call.runs_item_by_item()) {
    return false;
  }
  body.nodes.push_back(&node);
  if (!is_plain) joints.push_back(&node);

  for (const Extra& extra : node.call.extras) {
    if (extra.target != nullptr) return false;
    if (!extra.value || !extra.value->whole().producer) continue;
    if (node.index_map() != nullptr ? !link_totals(node) : !!add_scalar(*extra.value, node)) {
      return false;
    }
  }
  for (std::size_t k = 0; k < node.call.inputs.size(); ++k) {
    const Operand& input = node.call.inputs[k];
    if (!input.value) continue;
    Node* producer = input.value->whole().producer.get();
    if (producer == nullptr) {
      if (std::ranges::count(body.arrays, input.value.get()) == 0) {
        body.arrays.push_back(input.value.get());
      }
    } else if (producer->call.result_shape != input.shape ||
               reason_not_to_fuse(node, k) != nullptr || !link(*producer)) {
      return false;
    }
  }
  return true;
}

/// For a view of a pending value, which must have one element for each row.
bool Draft::link_totals(const Node& view) {
  Node& producer = *view.call.extras[0].value->whole().producer;
  const Shape& shape = view.call.shape;
  const IndexMap per_row = simplified({0, {{shape.rows, 1}, {shape.columns, 0}}});
  return shape.rank == 2 && producer.call.result_shape == Shape{.columns = shape.rows} &&
         *view.index_map() == per_row && link(producer);
}

bool Draft::is_good_chain(const Node& end) const {
  if (joints.empty() || joints.size() > most_joints || is_too_large()) return false;
  const Node& last = **std::ranges::max_element(joints, {}, &Node::number);
  const Call& call = last.call;
  const bool along_rows = !is_window(&last);

  storage::Partition row_parts = call.partition;
  for (storage::Part& part : row_parts) {
    part.range = {part.range.begin / call.shape.columns, part.range.end / call.shape.columns};
  }
  Producers all{{body.nodes.data(), body.nodes.size()}};
  for (const Node* node : body.nodes) {
    const Call& own = node->call;
    const bool is_view = node->index_map() != nullptr;
    const bool by_row = along_rows && own.shape == Shape{.columns = call.shape.rows};
    const bool is_joint = node->pattern.link != Link::none;
    if (is_view && !along_rows && own.extras[0].value->producer) return false;
    if (is_joint && is_window(node) == along_rows) return false;
    if (by_row ? node->pattern.role != Role::each : own.shape != call.shape) return false;
    if (own.devices != call.devices || needs_tiles(*node) || !has_small_elements(node))
      return false;
    // A view that is only read suits any parts and options.
    if ((!is_view || node == &end) && own.partition != (by_row ? row_parts : call.partition)) {
      return false;
    }
    if (!is_view && !has_options_of(*own.function, call)) return false;
    // The order of a total must not depend on which thread comes first.
    if ((is_joint || node->pattern.role == Role::fold) && node->ledger != end.ledger) return false;
    all.cost += effects_of(*node).cost;
  }
  return !is_heavy(all) && last.takes_chain(all.nodes);
}

}  // namespace ossicle::graph
