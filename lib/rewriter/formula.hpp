#pragma once

#include <initializer_list>
#include <string_view>

#include "rewriter/terms.hpp"

namespace ossicle::rewriter {

/// A term as a function of two symbols, which can be computed for numbers.
class Formula {
 public:
  /// Nothing if the term depends on anything else, or needs more terms than are left in `budget`.
  static std::optional<Formula> of(const Terms& terms, Term result, Term first, Term second,
                                   std::size_t& budget);

  /// Nothing if the result is undefined or not finite.
  std::optional<Amount> operator()(Amount first, Amount second) const;

  /// How many such operations work on one operand without the other, for the one with fewer.
  std::size_t uses_of_each_operand(std::initializer_list<std::string_view> names) const;
  /// It takes the absolute value of an operand.
  bool takes_magnitude() const;
  /// It has no division by an operand, and no root, power or other such function.
  bool is_piecewise_polynomial() const;
  /// It drops a fraction on the way to an integer.
  bool rounds() const;
  /// The numbers that it combines with an operand.
  std::vector<Amount> constants() const;

 private:
  static constexpr unsigned on_first = 1, on_second = 2;

  struct Step {
    /// Null for the two symbols, which are the first steps.
    const Operation* operation;
    std::vector<std::size_t> operands;
    unsigned depends;

    bool is_one_of(std::initializer_list<std::string_view> names) const;
  };

  std::vector<std::optional<Amount>> run(Amount first, Amount second) const;

  std::vector<Step> steps_;
  std::size_t result_ = 0;
};

}  // namespace ossicle::rewriter
