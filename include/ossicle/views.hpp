#pragma once

// Not part of <ossicle/ossicle.hpp>: many programs have a `block` or a `transposed` of their own.

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include <ossicle/detail/viewing.hpp>
#include <ossicle/rearrange.hpp>

namespace ossicle {

/// A container's elements in another arrangement, with no storage. It is an input for any skeleton,
/// which reads the elements where they are.
///
/// Like a slice, it shows what the container holds at each use, and keeps a temporary one alive.
template <class T, int Rank>
class View {
 public:
  using value_type = T;
  static constexpr int rank = Rank;
  static constexpr bool is_view = true;

  explicit View(detail::Viewing viewing) : viewing_(std::move(viewing)) {}

  std::size_t size() const { return viewing_.shape().size(); }
  std::size_t planes() const { return viewing_.shape().planes; }
  std::size_t rows() const { return viewing_.shape().rows; }
  std::size_t columns() const { return viewing_.shape().columns; }

  /// A container with elements of its own, as in `Matrix<float> t = transposed(m)`.
  operator detail::ContainerOf<T, Rank>() const {
    detail::ContainerOf<T, Rank> copy;
    array_of(copy) = viewing_.elements();
    return copy;
  }

  friend const detail::Viewing& viewing_of(const View& view) { return view.viewing_; }
  friend detail::Argument as_argument(const View& view) { return view.viewing_.as_input(); }

 private:
  detail::Viewing viewing_;
};

/// Some rows and columns of a Matrix that is not const. As a leading `out(...)` it receives a
/// result of its own shape, and the other elements of the Matrix stay as they are.
template <class T>
class Block : public View<T, 2> {
 public:
  using View<T, 2>::View;

  friend detail::Argument as_argument(Out<Block> result) {
    return viewing_of(result.container()).as_output();
  }
};

/// For `out(block(m, ...))`. It lasts until the end of the statement.
template <class T>
Out<Block<T>> out(Block<T>&& block) {
  return Out<Block<T>>(block);
}

namespace detail {

template <class A, int Rank>
concept Viewable = ContainerOrView<A> && input_rank<A> ==
Rank;

template <class A>
Viewing viewing(A&& given) {
  if constexpr (AnyView<std::remove_cvref_t<A>>) {
    return viewing_of(given);
  } else if constexpr (std::is_const_v<std::remove_reference_t<A>>) {
    return {array_of(given), true};
  } else if constexpr (std::is_lvalue_reference_v<A>) {
    return {array_of(given), false};
  } else {
    return Viewing(std::move(array_of(given)));
  }
}

template <class A, class Plain = std::remove_reference_t<A>>
concept Writable = !
std::is_const_v<Plain> &&
    (std::is_same_v<Plain, Block<ValueOf<A>>> || std::is_same_v<Plain, Slice<ValueOf<A>, 2>> ||
     std::is_same_v<A, Matrix<ValueOf<A>>&>);

}  // namespace detail

/// A matrix with `v[row]` in every column. Without `columns`, it has as many as the call's other
/// inputs: `minus(m, per_row(largest.rows(m)))`.
template <detail::Viewable<1> A>
View<detail::ValueOf<A>, 2> per_row(A&& v, std::optional<std::size_t> columns = std::nullopt) {
  return View<detail::ValueOf<A>, 2>(detail::viewing(std::forward<A>(v)).per_row(columns));
}

/// The same with `v[column]` in every row.
template <detail::Viewable<1> A>
View<detail::ValueOf<A>, 2> per_column(A&& v, std::optional<std::size_t> rows = std::nullopt) {
  return View<detail::ValueOf<A>, 2>(detail::viewing(std::forward<A>(v)).per_column(rows));
}

/// Has `m(row, column)` at `(column, row)`.
template <detail::Viewable<2> A>
View<detail::ValueOf<A>, 2> transposed(A&& m) {
  return View<detail::ValueOf<A>, 2>(detail::viewing(std::forward<A>(m)).transposed());
}

/// `x[first]`, `x[first + step]` and so on, `count` in all. The step may be negative or 0. Of a
/// Matrix it takes whole rows, and of a Volume planes.
template <detail::ContainerOrView A>
auto strided(A&& x, std::size_t first, std::size_t count, std::ptrdiff_t step) {
  return View<detail::ValueOf<A>, detail::input_rank<A>>(
      detail::viewing(std::forward<A>(x)).strided(0, first, count, step));
}

/// The `rows` x `columns` elements from `m(row, column)` on.
template <detail::Viewable<2> A>
auto block(A&& m, std::size_t row, std::size_t column, std::size_t rows, std::size_t columns) {
  using T = detail::ValueOf<A>;
  return std::conditional_t<detail::Writable<A>, Block<T>, View<T, 2>>(
      detail::viewing(std::forward<A>(m)).strided(0, row, rows, 1).strided(1, column, columns, 1));
}

}  // namespace ossicle
