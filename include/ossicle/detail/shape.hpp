#pragma once

#include <cstddef>
#include <string>

#include <ossicle/detail/export.hpp>

namespace ossicle::detail {

/// The extents of a container. Those that its rank does not have are 1.
struct Shape {
  int rank = 1;
  std::size_t planes = 1;
  std::size_t rows = 1;
  std::size_t columns = 0;

  static constexpr Shape empty(int rank) {
    return {rank, rank < 3 ? 1U : 0U, rank < 2 ? 1U : 0U, 0};
  }

  std::size_t size() const { return planes * rows * columns; }

  /// Distributions hand out whole slabs: elements of a Vector, rows of a Matrix, planes of a
  /// Volume.
  std::size_t slabs() const { return rank == 1 ? columns : rank == 2 ? rows : planes; }
  std::size_t slab_size() const { return rank == 1 ? 1 : rank == 2 ? columns : rows * columns; }

  bool operator==(const Shape&) const = default;
};

/// Such as "3 x 4".
std::string to_string(const Shape& shape);

/// Throws ArgumentError if the number of elements does not fit a signed 64-bit integer.
OSSICLE_API Shape checked(Shape shape);

/// Throws ArgumentError unless `index < extent`. `what` is "index", "row" and so on.
OSSICLE_API void check_index(const char* what, std::size_t index, std::size_t extent);

}  // namespace ossicle::detail
