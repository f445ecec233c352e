#pragma once

#include <ossicle/detail/inspect.hpp>

#include "support/types.hpp"

// What `run` and `show` work out, where a program would have a C++ signature.

namespace ossicle::command {

/// What a histogram adds these weights up in.
inline Number total_of(Number weight) {
  return is_floating(weight) ? weight : is_signed_integer(weight) ? Number::i64 : Number::u64;
}

/// The number of parameters up to and including the last window.
inline std::size_t through_windows(const detail::FunctionInfo& function) {
  using Kind = detail::FunctionInfo::Parameter::Kind;
  std::size_t count = function.parameters.size();
  while (count > 0 && function.parameters[count - 1].kind != Kind::window) --count;
  return count;
}

}  // namespace ossicle::command
