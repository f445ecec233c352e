#pragma once

#include <concepts>
#include <cstddef>
#include <stdexcept>
#include <string>

namespace skelcl {

/// One size is less or greater than another only if both its extents are.
class MatrixSize {
 public:
  using size_type = std::size_t;

  MatrixSize() = default;
  /// A template, so that `{rows, columns}` is no narrowing conversion for an `int`.
  template <std::convertible_to<size_type> Rows, std::convertible_to<size_type> Columns>
  MatrixSize(Rows rows, Columns columns)
      : rows_(static_cast<size_type>(rows)), columns_(static_cast<size_type>(columns)) {}

  size_type rowCount() const { return rows_; }
  size_type columnCount() const { return columns_; }
  size_type elemCount() const { return rows_ * columns_; }

  bool operator==(const MatrixSize&) const = default;
  bool operator<(const MatrixSize& b) const { return rows_ < b.rows_ && columns_ < b.columns_; }
  bool operator<=(const MatrixSize& b) const { return rows_ <= b.rows_ && columns_ <= b.columns_; }
  bool operator>(const MatrixSize& b) const { return b < *this; }
  bool operator>=(const MatrixSize& b) const { return b <= *this; }

 private:
  size_type rows_ = 0;
  size_type columns_ = 0;
};

namespace detail {

struct Coordinate {
  template <std::convertible_to<std::size_t> Row, std::convertible_to<std::size_t> Column>
  Coordinate(Row row, Column column)
      : rowIndex(static_cast<std::size_t>(row)), columnIndex(static_cast<std::size_t>(column)) {}

  std::size_t rowIndex;
  std::size_t columnIndex;
};

inline std::size_t checked(const char* what, std::size_t index, std::size_t extent) {
  if (index < extent) return index;
  throw std::out_of_range(std::string(what) + ' ' + std::to_string(index) +
                          " is out of range: it must be below " + std::to_string(extent));
}

inline Coordinate checked(Coordinate place, MatrixSize size) {
  checked("row", place.rowIndex, size.rowCount());
  checked("column", place.columnIndex, size.columnCount());
  return place;
}

}  // namespace detail
}  // namespace skelcl
