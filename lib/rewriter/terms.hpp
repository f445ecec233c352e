#pragma once

#include <map>
#include <string>
#include <vector>

namespace ossicle::rewriter {

/// A symbolic number. Terms are interned, so equal ones are the same expression.
using Term = std::size_t;

class Terms {
 public:
  Term apply(std::string operation, std::vector<Term> operands = {});
  /// For an operation whose first two operands commute.
  Term apply_commuting(std::string operation, std::vector<Term> operands);

  /// `a < b` or `a <= b` on integers, where either picks the same minimum.
  Term integer_less(Term a, Term b, bool or_equal);
  Term integer_minimum(Term a, Term b) { return apply_commuting("minimum", {a, b}); }
  Term integer_maximum(Term a, Term b) { return apply_commuting("maximum", {a, b}); }

  /// `condition ? then : otherwise`, recognising integer minima and maxima.
  Term choose(Term condition, Term then, Term otherwise);

 private:
  using Node = std::pair<std::string, std::vector<Term>>;

  std::map<Node, Term> known_;
  std::vector<const Node*> nodes_;
};

}  // namespace ossicle::rewriter
