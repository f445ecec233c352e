#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <ossicle/ossicle.hpp>

namespace ossicle::test {

/// How tests reach the other ranks. It is set with `OSSICLE_TEST_RANKS`, which runs any test on all
/// ranks of an `mpirun`.
struct OnRanks {
  Context (*context)(std::string_view devices, const ContextOptions& options);
  /// The bytes that the ranks hold, in order.
  std::vector<std::byte> (*collect)(const detail::Array& array);
};
inline const OnRanks* on_ranks = nullptr;

inline Context make_context(std::string_view devices, const ContextOptions& options) {
  return on_ranks != nullptr ? on_ranks->context(devices, options) : Context(devices, options);
}

}  // namespace ossicle::test
