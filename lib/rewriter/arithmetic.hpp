#pragma once

#include <optional>
#include <span>
#include <string>

#include "support/types.hpp"

// OpenCL C's operations on single numbers, done on the host.
namespace ossicle::rewriter {

/// Holds any integer exactly. Floats are not rounded to their type.
using Amount = long double;

struct Operation {
  /// An operator, a built-in function, `constant`, `convert`, or `wrap` between integers.
  std::string name;
  /// What an integer result wraps to.
  Number type = Number::f64;
  /// It is one lane of a vector, where true is -1.
  bool in_lanes = false;
  Amount constant = 0;
};

/// Whether `compute` knows this built-in function.
bool is_computable(const std::string& function);

/// Nothing if the result is undefined or not a number.
std::optional<Amount> compute(const Operation& operation, std::span<const Amount> operands);

}  // namespace ossicle::rewriter
