#pragma once

// Not part of <ossicle/ossicle.hpp>: many programs have a `gather` or `transpose` of their own.

#include <type_traits>
#include <utility>

#include <ossicle/detail/into.hpp>
#include <ossicle/detail/results.hpp>

namespace ossicle {
namespace detail {

OSSICLE_API void gather(const Argument& result, const Argument& source, const Argument& indices);
OSSICLE_API void scatter(const Argument& target, const Argument& values, const Argument& indices);
OSSICLE_API void transpose(const Argument& result, const Argument& matrix);

template <class A>
concept MatrixInput = InputOf<A, ValueOf<A>> && input_rank<A> == 2;

}  // namespace detail

/// `result[i] = source[indices[i]]`, in the shape of `indices`. A Matrix or Volume is indexed in
/// storage order. An index out of range is an IndexError when the result is read.
template <detail::ContainerOrView Source, detail::IndexList List>
auto gather(const Source& source, List&& indices) {
  detail::ContainerOf<detail::ValueOf<Source>, detail::input_rank<List>> result;
  detail::gather(detail::writing(array_of(result), true), detail::argument(source),
                 detail::argument(std::forward<List>(indices)));
  return result;
}

template <class C, detail::ContainerOrView Source, detail::IndexList List>
C& gather(Out<C> result, const Source& source, List&& indices) {
  static_assert(detail::InputOf<C, detail::ValueOf<Source>> && C::rank == detail::input_rank<List>,
                "out() must be the indices' kind of container, with the source's element type");
  detail::gather(detail::argument(result), detail::argument(source),
                 detail::argument(std::forward<List>(indices)));
  return result.container();
}

/// `target[indices[i]] = values[i]` for each i in order, so the last of equal indices wins. The
/// target keeps its shape and its other elements. An index out of range is an ArgumentError, and
/// nothing is written.
template <class C, class Values, detail::IndexList List>
C& scatter(Out<C> target, Values&& values, const List& indices) {
  static_assert(detail::InputOf<Values, detail::ValueOf<C>>,
                "The values must have the target's element type");
  static_assert(detail::ContainerOrView<List> && List::rank == detail::input_rank<Values>,
                "The indices must be the values' kind of container");
  detail::scatter(detail::argument(target), detail::argument(std::forward<Values>(values)),
                  detail::argument(indices));
  return target.container();
}

/// `result(column, row) = matrix(row, column)`.
template <detail::MatrixInput Input>
auto transpose(Input&& matrix) {
  Matrix<detail::ValueOf<Input>> result;
  detail::transpose(detail::writing(array_of(result), true),
                    detail::argument(std::forward<Input>(matrix)));
  return result;
}

template <class C, detail::MatrixInput Input>
C& transpose(Out<C> result, Input&& matrix) {
  static_assert(detail::InputOf<C, detail::ValueOf<Input>> && C::rank == 2,
                "out() must be a Matrix with the input's element type");
  detail::transpose(detail::argument(result), detail::argument(std::forward<Input>(matrix)));
  return result.container();
}

}  // namespace ossicle
