#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>

#include <ossicle/detail/argument.hpp>

// The ready-made operations, for <ossicle/ops.hpp> and for Python. Each front has its own rules for
// the types, and says which it wants. What they get are ordinary Maps, Reduces and Scans.
namespace ossicle::detail::ready {

/// A number, or a complex one with two such parts.
struct Numeric {
  Number number = Number::boolean;
  bool is_complex = false;

  auto operator<=>(const Numeric&) const = default;
};

/// How functions see it: a half as its bits, and a complex number as a vector of two.
OSSICLE_API const Type& stored_as(Numeric type);

struct Slot {
  enum class Kind : std::uint8_t { elements, scalar, value };

  Kind kind = Kind::elements;
  Numeric given;
  /// What it is converted to first.
  Numeric used;

  auto operator<=>(const Slot&) const = default;
};

/// It is never destroyed, and any thread may run it.
class Call {
 public:
  virtual ~Call() = default;
  virtual void run(const Argument& output, Arguments operands) const = 0;
};

// These throw ArgumentError if the operation does not exist for the types. The names are NumPy's.

/// Works on each element, or on Scalars alone. At least one operand must be no plain value.
OSSICLE_API const Call& each(std::string_view name, std::span<const Slot> operands, Numeric result);

enum class Over : std::uint8_t { all, rows, columns };

/// Folds with an associative operation of `each`, or gives `argmin`, `argmax`, `mean` or `var`.
/// The last may take a double as a second operand, which is subtracted from its divisor.
OSSICLE_API const Call& total(std::string_view name, Numeric given, Numeric result, Over over);

/// The running totals of all elements or of each row.
OSSICLE_API const Call& running(std::string_view name, Numeric given, Numeric result, Over over);

/// The product of two matrices.
OSSICLE_API const Call& product(Numeric type);

}  // namespace ossicle::detail::ready
