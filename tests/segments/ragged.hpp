#pragma once

#include <ossicle/segments.hpp>

#include "support/support.hpp"

namespace ossicle::test {

/// Segments, with their offsets for plain loops.
struct Ragged {
  explicit Ragged(const std::vector<Index>& sizes)
      : offsets(sizes.size() + 1), segments(Segments::of_sizes(Vector<Index>(sizes))) {
    std::partial_sum(sizes.begin(), sizes.end(), offsets.begin() + 1);
  }

  std::size_t elements() const { return offsets.back(); }

  /// What `work` makes of each segment, one after another.
  template <class T, class Work>
  std::vector<T> each(const std::vector<T>& x, const Work& work) const {
    std::vector<T> all;
    for (std::size_t k = 0; k + 1 < offsets.size(); ++k) {
      const std::vector<T> made =
          work(std::vector<T>(x.data() + offsets[k], x.data() + offsets[k + 1]));
      all.insert(all.end(), made.begin(), made.end());
    }
    return all;
  }

  std::vector<Index> offsets;
  Segments segments;
};

inline std::vector<Index> random_sizes(std::size_t count, std::size_t least, std::size_t most) {
  Random random(count);
  return tabulate<Index>(count,
                         [&](std::size_t) { return least + random.below(most - least + 1); });
}

}  // namespace ossicle::test
