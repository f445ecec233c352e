#pragma once

#include <initializer_list>

#include <ossicle/slice.hpp>

namespace ossicle {

/// A two-dimensional container, stored row by row.
template <class T>
class Matrix : public Container<T, 2> {
  using Base = Container<T, 2>;

 public:
  Matrix() : Base(shape(0, 0)) {}
  explicit Matrix(const Slice<T, 2>& elements) : Base(array_of(elements)) {}
  Matrix(std::size_t rows, std::size_t columns, const T& element = T())
      : Base(shape(rows, columns), element) {}
  Matrix(std::size_t rows, std::size_t columns, Unfilled /*tag*/) : Base(shape(rows, columns)) {}

  /// From `rows * columns` elements, row by row. A `std::vector` that is moved in is not copied.
  template <std::same_as<std::vector<T>> Elements>
  Matrix(std::size_t rows, std::size_t columns, Elements elements)
      : Base(shape(rows, columns), std::move(elements)) {}
  template <std::input_iterator Iterator>
  Matrix(std::size_t rows, std::size_t columns, Iterator first, Iterator last)
      : Base(shape(rows, columns), std::vector<T>(first, last)) {}

  /// Takes the elements of another container, wherever they are.
  template <int Rank>
  Matrix(std::size_t rows, std::size_t columns, Container<T, Rank>&& elements)
      : Base(shape(rows, columns), std::move(elements)) {}

  /// `Matrix<int>{{1, 2, 3}, {4, 5, 6}}` has two rows.
  Matrix(std::initializer_list<std::initializer_list<T>> rows)
      : Base(detail::Array(detail::type_of<T>(),
                           shape(rows.size(), rows.size() == 0 ? 0 : rows.begin()->size()))) {
    T* next = this->data();
    for (const std::initializer_list<T>& row : rows) {
      if (row.size() != columns()) throw ArgumentError("Matrix: the rows differ in length");
      next = std::copy(row.begin(), row.end(), next);
    }
    this->array().forget_pointers();
  }

  /// Works in the caller's memory, like `Vector::borrow`. `pitch` is the number of elements from
  /// one row to the next, if there are gaps between them. Such a Matrix is written on the host
  /// by element or by `row()`; mutable flat access throws.
  template <class Element>
  static Matrix borrow(Element* elements, std::size_t rows, std::size_t columns,
                       std::size_t pitch = 0) {
    return Matrix(shape(rows, columns), Base::borrowed(elements, pitch));
  }

  std::size_t rows() const { return this->array().shape().rows; }
  std::size_t columns() const { return this->array().shape().columns; }

  /// They last like what `read()` and `write()` return.
  HostSpan<const T> row(std::size_t row) const { return this->held(start_of(row), columns()); }
  HostSpan<T> row(std::size_t row) { return this->held(start_of(row), columns()); }

  const T& operator()(std::size_t row, std::size_t column) const { return start_of(row)[column]; }
  T& operator()(std::size_t row, std::size_t column) { return start_of(row)[column]; }

  const T& at(std::size_t row, std::size_t column) const {
    checked(row, column);
    return (*this)(row, column);
  }
  T& at(std::size_t row, std::size_t column) {
    checked(row, column);
    return (*this)(row, column);
  }

  using Base::get;
  using Base::set;
  T get(std::size_t row, std::size_t column) const { return get(checked(row, column)); }
  void set(std::size_t row, std::size_t column, const T& element) {
    set(checked(row, column), element);
  }

  /// Elements keep their row and column; new ones are `element`.
  void resize(std::size_t rows, std::size_t columns, T element = T()) {
    this->array().resize_grid(shape(rows, columns), &element);
  }

  void assign(std::size_t rows, std::size_t columns, T element) {
    this->array().assign(shape(rows, columns), &element);
  }

  void clear() { this->array().reset(shape(0, 0)); }
  /// `count` rows from `first` on, with no copy.
  Slice<T, 2> row_range(std::size_t first, std::size_t count) { return {*this, first, count}; }
  Slice<T, 2> row_range(std::size_t first, std::size_t count) const {
    return {*this, first, count};
  }

  void swap(Matrix& other) noexcept { this->array().swap(other.array()); }
  friend void swap(Matrix& a, Matrix& b) noexcept { a.swap(b); }

 private:
  Matrix(detail::Shape shape, detail::ForeignMemory memory) : Base(shape, std::move(memory)) {}

  static detail::Shape shape(std::size_t rows, std::size_t columns) {
    return {2, 1, rows, columns};
  }

  const T* start_of(std::size_t row) const {
    return reinterpret_cast<const T*>(this->array().read_row(row));
  }
  T* start_of(std::size_t row) { return reinterpret_cast<T*>(this->array().write_row(row)); }

  std::size_t checked(std::size_t row, std::size_t column) const {
    detail::check_index("row", row, rows());
    detail::check_index("column", column, columns());
    return row * columns() + column;
  }
};

}  // namespace ossicle
