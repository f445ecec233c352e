#pragma once

#include <map>
#include <string>
#include <vector>

#include "rewriter/arithmetic.hpp"

namespace ossicle::rewriter {

/// A symbolic number. Terms are interned, so equal ones are the same expression.
using Term = std::size_t;

class Terms {
 public:
  Terms() = default;
  // A copy would point to the original's nodes.
  Terms(Terms&&) = default;

  Term apply(std::string operation, std::vector<Term> operands = {});
  /// For an operation whose first two operands commute.
  Term apply_commuting(std::string operation, std::vector<Term> operands);

  /// `a < b` or `a <= b` on integers, where either picks the same minimum.
  Term integer_less(Term a, Term b, bool or_equal);
  Term integer_minimum(Term a, Term b);
  Term integer_maximum(Term a, Term b);

  /// `condition ? then : otherwise`, recognising integer minima and maxima.
  Term choose(Term condition, Term then, Term otherwise, bool in_lanes);

  /// Notes how a term's number follows from its operands', and returns the term.
  Term explain(Term term, const Operation& operation);
  /// Null if that is not known. A choice is named `choose`.
  const Operation* operation_of(Term term) const;
  /// All are less than the term.
  const std::vector<Term>& operands_of(Term term) const { return nodes_[term]->second; }

 private:
  using Node = std::pair<std::string, std::vector<Term>>;

  std::map<Node, Term> known_;
  std::vector<const Node*> nodes_;
  std::map<Term, Operation> operations_;
};

}  // namespace ossicle::rewriter
