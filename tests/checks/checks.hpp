#pragma once

#include "support/support.hpp"

namespace ossicle::test {

/// The action throws an IndexError with this line, index and size, and all the words.
inline testing::AssertionResult misses(int line, std::int64_t index, std::size_t size,
                                       Action action, Words words = {}) {
  try {
    action();
  } catch (const IndexError& error) {
    if (error.line() == line && error.index() == index && error.size() == size)
      return mentions(error.what(), words);
    return testing::AssertionFailure() << "line " << error.line() << ", index " << error.index()
                                       << ", size " << error.size() << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// `size` places in a table of `entries`, in no order.
inline std::vector<int> places_in(std::size_t entries, std::size_t size) {
  Random random(size);
  return tabulate<int>(size, [&](std::size_t /*i*/) { return random.below(entries); });
}

}  // namespace ossicle::test
