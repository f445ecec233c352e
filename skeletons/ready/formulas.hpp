#pragma once

#include <string_view>

namespace ossicle::skeletons {

/// What an operation makes of its operands `a`, `b` and `c`, for each kind of number that it takes:
/// an expression, or statements with a `return`.
///
/// `T` is the last operand's type. For integers, `U` is an unsigned type that C does not promote,
/// and `BITS` the width of `T`. For floats, `K(x)` is a literal of type `T`.
struct Formula {
  std::string_view name;
  const char* integer = nullptr;
  const char* real = nullptr;
  const char* complex = nullptr;
  /// In place of the first.
  const char* natural = nullptr;
  const char* boolean = nullptr;
  /// It keeps the checks, so that a divisor of zero is an error.
  bool divides = false;
};

/// Throws ArgumentError if there is none.
const Formula& formula(std::string_view name);

}  // namespace ossicle::skeletons
