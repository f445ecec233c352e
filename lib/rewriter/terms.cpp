#include "rewriter/terms.hpp"

namespace ossicle::rewriter {

Term Terms::apply(std::string operation, std::vector<Term> operands) {
  const auto [entry, is_new] =
      known_.try_emplace({std::move(operation), std::move(operands)}, nodes_.size());
  if (is_new) nodes_.push_back(&entry->first);
  return entry->second;
}

Term Terms::apply_commuting(std::string operation, std::vector<Term> operands) {
  if (operands[1] < operands[0]) std::swap(operands[0], operands[1]);
  return apply(std::move(operation), std::move(operands));
}

Term Terms::integer_less(Term a, Term b, bool or_equal) {
  return explain(apply(or_equal ? "integer less or equal" : "integer less", {a, b}),
                 {or_equal ? "<=" : "<"});
}

// These two keep an operand as it is, so they need not know its type.
Term Terms::integer_minimum(Term a, Term b) {
  return explain(apply_commuting("minimum", {a, b}), {"min"});
}

Term Terms::integer_maximum(Term a, Term b) {
  return explain(apply_commuting("maximum", {a, b}), {"max"});
}

Term Terms::choose(Term condition, Term then, Term otherwise, bool in_lanes) {
  if (then == otherwise) return then;
  const auto& [operation, compared] = *nodes_[condition];
  if (operation.starts_with("integer less")) {
    if (compared == std::vector{then, otherwise}) return integer_minimum(then, otherwise);
    if (compared == std::vector{otherwise, then}) return integer_maximum(then, otherwise);
  }
  return explain(apply(in_lanes ? "choose in lanes" : "choose", {condition, then, otherwise}),
                 {.name = "choose", .in_lanes = in_lanes});
}

Term Terms::explain(Term term, const Operation& operation) {
  operations_.try_emplace(term, operation);
  return term;
}

const Operation* Terms::operation_of(Term term) const {
  const auto found = operations_.find(term);
  return found != operations_.end() ? &found->second : nullptr;
}

}  // namespace ossicle::rewriter
