#pragma once

#include <cstdint>
#include <string>

namespace ossicle::rewriter {

/// What a check has found. Generated code has these as numbers: see prelude.cpp and
/// codegen/checks.cl.
enum class Fault : std::uint8_t {
  index,
  column,
  row,
  plane,
  dx,
  dy,
  dz,
  division,
  no_result,
  unfit,  ///< a snippet's value that its container's type cannot hold
};

inline std::string code_of(Fault kind) { return std::to_string(static_cast<int>(kind)); }

}  // namespace ossicle::rewriter
