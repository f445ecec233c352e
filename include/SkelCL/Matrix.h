#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <SkelCL/IndexMatrix.h>
#include <SkelCL/detail/Container.h>
#include <SkelCL/detail/Definitions.h>

namespace skelcl {

/// Stored row by row. Given elements are cut, or padded with `T()`, to fit a size or whole rows.
template <class T>
class Matrix : public detail::Container<Matrix<T>, ossicle::Matrix<T>> {
  using Native = ossicle::Matrix<T>;
  using Base = detail::Container<Matrix, Native>;
  using Initial = detail::Distribution<Matrix>;

 public:
  using size_type = MatrixSize;
  using coordinate = detail::Coordinate;
  using typename Base::const_iterator;
  using typename Base::iterator;

  Matrix() = default;
  Matrix(size_type extents, const T& value = T(), const Initial& initial = {})
      : Base(Native(extents.rowCount(), extents.columnCount(), value), initial) {}

  // These are templates so that `{rows, columns}` cannot be taken for a vector.
  template <std::same_as<std::vector<T>> Items = std::vector<T>>
  Matrix(const Items& items, size_type extents, const Initial& initial = {})
      : Base(fitted(items, extents), initial) {}
  template <std::same_as<std::vector<T>> Items>
  Matrix(const Items& items, std::size_t columns, const Initial& initial = {})
      : Matrix(items, whole_rows(items.size(), columns), initial) {}
  /// `Matrix<int>({1, 2, 3, 4}, 2)`. Two numbers in braces are a size.
  template <std::size_t Count>
    requires(Count != 2)
  Matrix(const T (&items)[Count], std::size_t columns, const Initial& initial = {})
      : Matrix(items, items + Count, columns, initial) {}

  template <detail::Iterator I>
  Matrix(I first, I last, size_type extents, const Initial& initial = {})
      : Matrix(std::vector<T>(first, last), extents, initial) {}
  template <detail::Iterator I>
  Matrix(I first, I last, std::size_t columns, const Initial& initial = {})
      : Matrix(std::vector<T>(first, last), columns, initial) {}

  /// One that is moved in keeps its place on the devices, and stays deferred.
  template <std::same_as<Native> Given>
  Matrix(Given contents) : Base(std::move(contents)) {}

  Matrix(Matrix&&) noexcept = default;
  Matrix& operator=(Matrix&&) = default;  // NOLINT(performance-noexcept-move-constructor)
  ~Matrix() { static_cast<void>(has_device_type); }

  static Matrix from2DVector(const std::vector<std::vector<T>>& rows, const Initial& initial = {}) {
    Matrix result(size_type(rows.size(), rows.empty() ? 0 : rows[0].size()), T(), initial);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      result.check_row(rows[row].size());
      std::ranges::copy(rows[row], result.row_begin(row));
    }
    return result;
  }

  size_type size() const { return {rowCount(), columnCount()}; }
  std::size_t rowCount() const { return this->elements().sized().rows(); }
  std::size_t columnCount() const { return this->elements().sized().columns(); }

  iterator row_begin(std::size_t row) { return iterator(this->data() + offset({row, 0})); }
  const_iterator row_begin(std::size_t row) const {
    return const_iterator(this->data() + offset({row, 0}));
  }
  iterator row_end(std::size_t row) { return row_begin(row + 1); }
  const_iterator row_end(std::size_t row) const { return row_begin(row + 1); }

  iterator operator[](std::size_t row) { return row_begin(row); }
  const_iterator operator[](std::size_t row) const { return row_begin(row); }
  T& operator()(coordinate place) { return this->data()[offset(place)]; }
  const T& operator()(coordinate place) const { return this->data()[offset(place)]; }
  T& at(coordinate place) { return (*this)(detail::checked(place, size())); }
  const T& at(coordinate place) const { return (*this)(detail::checked(place, size())); }

  void reserve(std::size_t room) {
    edit(size(), [&](auto& all) { all.reserve(room); });
  }
  void reserve(size_type room) { reserve(room.elemCount()); }

  /// Elements keep their order in storage, not their row and column.
  void resize(size_type extents, T value = T()) {
    edit(extents, [&](auto& all) { all.resize(extents.elemCount(), value); });
  }
  void clear() {
    edit({0, 0}, [&](auto& all) { all.clear(); });
  }

  void assign(size_type extents, T value) {
    edit(extents, [&](auto& all) { all.assign(extents.elemCount(), value); });
  }
  template <detail::Iterator I>
  void assign(size_type extents, I first, I last) {
    std::vector<T> items(first, last);
    items.resize(extents.elemCount());
    edit(extents, [&](auto& all) { all.assign(items.begin(), items.end()); });
  }
  /// Keeps the number of columns.
  template <detail::Iterator I>
  void assign(I first, I last) {
    const std::vector<T> items(first, last);
    assign(whole_rows(items.size(), columnCount()), items.begin(), items.end());
  }

  /// A Matrix with no rows takes a row of any length.
  template <detail::Iterator I>
  iterator insert_row(std::size_t row, I first, I last) {
    const std::vector<T> items(first, last);
    if (rowCount() > 0) check_row(items.size());
    const std::size_t place = detail::checked("row", row, rowCount() + 1) * items.size();
    edit({rowCount() + 1, items.size()}, [&](auto& all) {
      all.insert(all.cbegin() + static_cast<std::ptrdiff_t>(place), items.begin(), items.end());
    });
    return row_begin(row);
  }
  iterator insert_row(std::size_t row, std::initializer_list<T> items) {
    return insert_row(row, items.begin(), items.end());
  }
  template <detail::Iterator I>
  void push_back_row(I first, I last) {
    insert_row(rowCount(), first, last);
  }
  void push_back_row(std::initializer_list<T> items) { insert_row(rowCount(), items); }

  iterator erase_row(std::size_t row) {
    const auto length = static_cast<std::ptrdiff_t>(columnCount());
    const auto place =
        static_cast<std::ptrdiff_t>(detail::checked("row", row, rowCount())) * length;
    edit({rowCount() - 1, columnCount()},
         [&](auto& all) { all.erase(all.cbegin() + place, all.cbegin() + place + length); });
    return row_begin(row);
  }
  void pop_back_row() { erase_row(rowCount() == 0 ? 0 : rowCount() - 1); }

  void swap(Matrix& other) noexcept { Base::swap(other); }
  friend void swap(Matrix& a, Matrix& b) noexcept { a.swap(b); }

 private:
  // Sources can use `T_matrix_t` if the program has a Matrix<T> anywhere.
  static inline const bool has_device_type = detail::Definitions::all().add_matrix<T>();

  static size_type whole_rows(std::size_t count, std::size_t columns) {
    if (count == 0) return {0, columns};
    if (columns == 0) throw ossicle::ArgumentError("a Matrix with elements needs a column");
    return {(count - 1) / columns + 1, columns};
  }

  static Native fitted(const std::vector<T>& items, size_type extents) {
    Native result(extents.rowCount(), extents.columnCount());
    std::copy_n(items.begin(), std::min(items.size(), result.size()), result.data());
    return result;
  }

  std::size_t offset(coordinate place) const {
    return place.rowIndex * columnCount() + place.columnIndex;
  }

  void check_row(std::size_t length) const {
    if (length == columnCount()) return;
    throw ossicle::ArgumentError("the row has " + std::to_string(length) +
                                 " elements, but the Matrix has " + std::to_string(columnCount()) +
                                 " columns");
  }

  /// Changes the elements as one row, and then gives them the new size.
  template <class Change>
  void edit(size_type extents, const Change& change) {
    ossicle::indices(extents.rowCount(), extents.columnCount());  // refuses a size that overflows
    const size_type old = size();
    Native& matrix = this->elements().without_copies();
    ossicle::Vector<T> flat(std::move(matrix));
    try {
      this->elements().edit(flat, change);
    } catch (...) {
      matrix = Native(old.rowCount(), old.columnCount(), std::move(flat));
      throw;
    }
    matrix = Native(extents.rowCount(), extents.columnCount(), std::move(flat));
  }
};

}  // namespace skelcl
