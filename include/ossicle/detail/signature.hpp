#pragma once

#include <cstdint>
#include <vector>

#include <ossicle/detail/type.hpp>

namespace ossicle::detail {

/// The C++ side of a function's signature.
struct Signature {
  /// None for void; one for each member of a tuple.
  std::vector<const Type*> results;
  bool tuple = false;
  std::vector<const Type*> inputs;
  /// What the function gets of each input.
  enum class Reads : std::uint8_t { elements, windows, lines } reads = Reads::elements;
  /// The function may return any integer type in place of the one result.
  bool any_integer = false;
};

}  // namespace ossicle::detail
