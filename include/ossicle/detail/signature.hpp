#pragma once

#include <vector>

#include <ossicle/detail/type.hpp>

namespace ossicle::detail {

/// The C++ side of a function's signature.
struct Signature {
  /// None for void; one for each member of a tuple.
  std::vector<const Type*> results;
  bool tuple = false;
  std::vector<const Type*> inputs;
};

}  // namespace ossicle::detail
