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
  return apply(or_equal ? "integer less or equal" : "integer less", {a, b});
}

Term Terms::choose(Term condition, Term then, Term otherwise) {
  if (then == otherwise) return then;
  const auto& [operation, compared] = *nodes_[condition];
  if (operation.starts_with("integer less")) {
    if (compared == std::vector{then, otherwise}) return integer_minimum(then, otherwise);
    if (compared == std::vector{otherwise, then}) return integer_maximum(then, otherwise);
  }
  return apply("choose", {condition, then, otherwise});
}

}  // namespace ossicle::rewriter
