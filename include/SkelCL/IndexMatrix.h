#pragma once

#include <cstddef>

#include <ossicle/index.hpp>

#include <SkelCL/Index.h>
#include <SkelCL/detail/Container.h>

namespace skelcl {

/// Each element is its own position, with no storage behind it.
template <>
class Matrix<IndexPoint> : public detail::Distributed<Matrix<IndexPoint>> {
 public:
  using value_type = IndexPoint;
  using size_type = MatrixSize;
  using coordinate = detail::Coordinate;

  Matrix(size_type extents, const detail::Distribution<Matrix>& initial = {})
      : Distributed(initial), size_(extents) {}

  size_type size() const { return size_; }
  std::size_t rowCount() const { return size_.rowCount(); }
  std::size_t columnCount() const { return size_.columnCount(); }

  IndexPoint operator[](coordinate place) const { return {place.rowIndex, place.columnIndex}; }
  IndexPoint at(coordinate place) const { return (*this)[detail::checked(place, size_)]; }
  IndexPoint front() const { return at({0, 0}); }
  IndexPoint back() const { return at({rowCount() - 1, columnCount() - 1}); }

  ossicle::Indices<2> native() const { return ossicle::indices(rowCount(), columnCount()); }

 private:
  friend class Distributed;
  friend class detail::Call;

  std::size_t slabs() const { return rowCount(); }
  void redistribute(const detail::Layout& /*layout*/) const {}

  size_type size_;
};

using IndexMatrix = const Matrix<IndexPoint>;

}  // namespace skelcl
