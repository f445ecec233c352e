#pragma once

#include <optional>

#include "rewriter/clang.hpp"

namespace ossicle::rewriter {

/// The integers from `low` to `high`, both included.
struct Interval {
  std::int64_t low = 0;
  std::int64_t high = 0;

  bool is_exact() const { return low == high; }
  bool operator==(const Interval&) const = default;
};

/// What an expression's value may be; empty if nothing is known.
using Possible = std::optional<Interval>;

inline Possible exactly(std::int64_t number) { return Interval{number, number}; }

/// Covers both.
Possible either(const Possible& a, const Possible& b);

/// As a condition: exactly 0, exactly 1, or both.
Interval truth(const Possible& value);

/// Arithmetic and comparisons, with no type's limits yet.
Possible combine(clang::BinaryOperatorKind operation, const Possible& a, const Possible& b);

/// For `min`, `max`, `clamp` and `abs`.
Possible call_built_in(const clang::ASTContext& ast, const clang::FunctionDecl& function,
                       const std::vector<Possible>& arguments);

/// As a value of `type`, which wraps around.
Possible as_type(const clang::ASTContext& ast, const Possible& value, clang::QualType type);

}  // namespace ossicle::rewriter
