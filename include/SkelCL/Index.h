#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

namespace skelcl {

/// A position in a Vector.
class Index {
 public:
  using index_type = std::size_t;

  Index() = default;
  Index(index_type index) : index_(index) {}

  operator index_type() const { return index_; }
  index_type get() const { return index_; }

  bool operator==(const Index&) const = default;
  template <class Number>
    requires std::is_arithmetic_v<Number> bool
  operator==(Number number) const {
    using Common = decltype(index_ + number);
    return static_cast<Common>(index_) == static_cast<Common>(number);
  }

 private:
  index_type index_ = 0;
};

/// A position in a Matrix.
class IndexPoint {
 public:
  using indexPoint_type = std::pair<Index, Index>;

  IndexPoint() = default;
  IndexPoint(Index row, Index column) : point_(row, column) {}
  template <std::convertible_to<Index> Row, std::convertible_to<Index> Column>
  IndexPoint(const std::pair<Row, Column>& point) : point_(point) {}

  const Index& y() const { return point_.first; }
  const Index& x() const { return point_.second; }
  const Index& rowID() const { return y(); }
  const Index& columnID() const { return x(); }
  const indexPoint_type& get() const { return point_; }
  template <class Row, class Column>
    requires std::convertible_to<Index, Row> && std::convertible_to<Index, Column>
  operator std::pair<Row, Column>() const {
    return {static_cast<Row>(y()), static_cast<Column>(x())};
  }

  bool operator==(const IndexPoint&) const = default;

 private:
  indexPoint_type point_;
};

}  // namespace skelcl
