#pragma once

#include <cstddef>
#include <functional>
#include <future>

#include <ossicle/matrix.hpp>

#include "geometry.hpp"

namespace laminography {

/// Pictures of one size, from files or computed.
struct Projections {
  std::size_t count = 0, rows = 0, columns = 0;
  /// Begins to get some rows of `count` pictures from `first` on, one picture below the other.
  std::function<std::future<ossicle::Matrix<float>>(std::size_t first, std::size_t count, Rows)>
      read;

  ossicle::Matrix<float> operator[](std::size_t index) const {
    return read(index, 1, {0, rows}).get();
  }
};

}  // namespace laminography
