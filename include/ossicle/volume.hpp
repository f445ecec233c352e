#pragma once

#include <ossicle/slice.hpp>

namespace ossicle {

/// A three-dimensional container, stored plane by plane and row by row.
template <class T>
class Volume : public Container<T, 3> {
  using Base = Container<T, 3>;

 public:
  Volume() : Base(detail::Shape::empty(3)) {}
  explicit Volume(const Slice<T, 3>& elements) : Base(array_of(elements)) {}
  Volume(std::size_t planes, std::size_t rows, std::size_t columns, const T& element = T())
      : Base({3, planes, rows, columns}, element) {}
  Volume(std::size_t planes, std::size_t rows, std::size_t columns, Unfilled /*tag*/)
      : Base({3, planes, rows, columns}) {}

  /// From all elements in storage order. A `std::vector` that is moved in is not copied.
  template <std::same_as<std::vector<T>> Elements>
  Volume(std::size_t planes, std::size_t rows, std::size_t columns, Elements elements)
      : Base({3, planes, rows, columns}, std::move(elements)) {}
  template <std::input_iterator Iterator>
  Volume(std::size_t planes, std::size_t rows, std::size_t columns, Iterator first, Iterator last)
      : Base({3, planes, rows, columns}, std::vector<T>(first, last)) {}

  /// Works in the caller's memory, like `Matrix::borrow`. A plane takes `rows * pitch` elements.
  template <class Element>
  static Volume borrow(Element* elements, std::size_t planes, std::size_t rows, std::size_t columns,
                       std::size_t pitch = 0) {
    return Volume({3, planes, rows, columns}, Base::borrowed(elements, pitch));
  }

  std::size_t planes() const { return this->array().shape().planes; }
  std::size_t rows() const { return this->array().shape().rows; }
  std::size_t columns() const { return this->array().shape().columns; }

  const T& operator()(std::size_t plane, std::size_t row, std::size_t column) const {
    return reinterpret_cast<const T*>(this->array().read_row(plane * rows() + row))[column];
  }
  T& operator()(std::size_t plane, std::size_t row, std::size_t column) {
    return reinterpret_cast<T*>(this->array().write_row(plane * rows() + row))[column];
  }

  const T& at(std::size_t plane, std::size_t row, std::size_t column) const {
    checked(plane, row, column);
    return (*this)(plane, row, column);
  }
  T& at(std::size_t plane, std::size_t row, std::size_t column) {
    checked(plane, row, column);
    return (*this)(plane, row, column);
  }

  using Base::get;
  using Base::set;
  T get(std::size_t plane, std::size_t row, std::size_t column) const {
    return get(checked(plane, row, column));
  }
  void set(std::size_t plane, std::size_t row, std::size_t column, const T& element) {
    set(checked(plane, row, column), element);
  }

  /// Elements keep their plane, row and column; new ones are `element`.
  void resize(std::size_t planes, std::size_t rows, std::size_t columns, T element = T()) {
    this->array().resize_grid({3, planes, rows, columns}, &element);
  }

  void assign(std::size_t planes, std::size_t rows, std::size_t columns, T element) {
    this->array().assign({3, planes, rows, columns}, &element);
  }

  void clear() { this->array().reset(detail::Shape::empty(3)); }
  /// `count` planes from `first` on, with no copy.
  Slice<T, 3> plane_range(std::size_t first, std::size_t count) { return {*this, first, count}; }
  Slice<T, 3> plane_range(std::size_t first, std::size_t count) const {
    return {*this, first, count};
  }

  void swap(Volume& other) noexcept { this->array().swap(other.array()); }
  friend void swap(Volume& a, Volume& b) noexcept { a.swap(b); }

 private:
  Volume(detail::Shape shape, detail::ForeignMemory memory) : Base(shape, std::move(memory)) {}

  std::size_t checked(std::size_t plane, std::size_t row, std::size_t column) const {
    detail::check_index("plane", plane, planes());
    detail::check_index("row", row, rows());
    detail::check_index("column", column, columns());
    return (plane * rows() + row) * columns() + column;
  }
};

}  // namespace ossicle
