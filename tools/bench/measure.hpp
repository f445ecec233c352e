#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "contest.hpp"

namespace bench {

struct Timing {
  std::string name;
  /// The median for one operation.
  double seconds = 0;
  std::size_t runs = 0;
  std::string note = {};
  /// Why there is no time; empty on success.
  std::string error = {};
};

/// Checks each contender, times them in turns, and checks them again. Ossicle comes first in the
/// result. A contender that throws or is wrong gets an error, and the others go on.
std::vector<Timing> measure(const Contest& contest, std::size_t rounds);

}  // namespace bench
