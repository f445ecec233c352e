#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <ossicle/detail/array.hpp>
#include <ossicle/struct.hpp>

namespace ossicle {

/// An element's position in a Vector, counted over all devices.
using Index = std::int64_t;

/// An element's position in a Matrix or Volume: `x` is the column, `y` the row, `z` the plane.
struct IndexPoint {
  Index x = 0;
  Index y = 0;
  Index z = 0;

  bool operator==(const IndexPoint&) const = default;
};
OSSICLE_STRUCT(IndexPoint, x, y, z)

/// An input whose elements are their own positions. There is no storage behind it.
template <int Rank>
class Indices {
 public:
  using value_type = std::conditional_t<Rank == 1, Index, IndexPoint>;
  static constexpr int rank = Rank;

  explicit Indices(detail::Shape shape) : shape_(detail::checked(shape)) {}

  std::size_t size() const { return shape_.size(); }

  Indices& distribute(Distribution distribution) {
    placement_ = {std::move(distribution), true};
    return *this;
  }
  const Distribution& distribution() const { return placement_.distribution; }

  friend const detail::Shape& shape_of(const Indices& indices) { return indices.shape_; }
  friend const detail::Placement& placement_of(const Indices& indices) {
    return indices.placement_;
  }

 private:
  detail::Shape shape_;
  detail::Placement placement_;
};

inline Indices<1> indices(std::size_t size) { return Indices<1>({1, 1, 1, size}); }

inline Indices<2> indices(std::size_t rows, std::size_t columns) {
  return Indices<2>({2, 1, rows, columns});
}

inline Indices<3> indices(std::size_t planes, std::size_t rows, std::size_t columns) {
  return Indices<3>({3, planes, rows, columns});
}

}  // namespace ossicle
