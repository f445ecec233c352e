#pragma once

#include <cstddef>
#include <vector>

namespace ossicle::detail {

/// Says where each element of a view lies in its source: at `offset`, plus its index along each
/// axis times that axis's stride. There may be any number of axes, and the last one varies fastest.
struct IndexMap {
  struct Axis {
    std::size_t extent = 1;
    /// In elements. It may be negative, or 0 for an element that repeats.
    std::ptrdiff_t stride = 0;

    bool operator==(const Axis&) const = default;
  };

  std::size_t offset = 0;
  std::vector<Axis> axes;

  bool operator==(const IndexMap&) const = default;
};

}  // namespace ossicle::detail
