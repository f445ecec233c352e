#pragma once

#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <ossicle/all_pairs.hpp>

#include <SkelCL/Reduce.h>
#include <SkelCL/Zip.h>
#include <SkelCL/detail/Accessors.h>
#include <SkelCL/detail/Skeleton.h>

namespace skelcl {

template <class Signature>
class AllPairs {
  static_assert(ossicle::detail::never<Signature>,
                "Write AllPairs<R(A, B)>, without extra arguments");
};

/// Combines each row of an n x d Matrix with each column of a d x m Matrix.
template <class R, class A, class B>
class AllPairs<R(A, B)> : public detail::Skeleton {
 public:
  /// Folds the zipped pairs in ascending order, from the Reduce's `id`. Its extras come first.
  AllPairs(const Reduce<R(R)>& reduce, const Zip<R(A, B)>& zip)
      : Skeleton(zip.function().as_part_of("AllPairs", reduce.function())),
        native_({reduce.native().source(), detail::value_of<R>(reduce.id(), reduce.function())},
                zip.native()) {}

  /// From `R func(lmatrix_t* l, rmatrix_t* r, const unsigned int d, extras...)`, which reads
  /// `getElementFromRow(l, k)` and `getElementFromColumn(r, k)`.
  AllPairs(const Source& text, const std::string& name = "func")
      : Skeleton(text, name, convention()), native_(build<Native>()) {}

  template <detail::MatrixOf<A> Left, detail::MatrixOf<B> Right, class... Extras>
  Matrix<R> operator()(Left&& left, Right&& right, Extras&&... extras) const {
    return detail::Call(function(), layout(left, right))
        .template make<Matrix<R>>(
            native_, std::forward_as_tuple(std::forward<Left>(left), std::forward<Right>(right)),
            extras...);
  }

  template <detail::MatrixOf<A> Left, detail::MatrixOf<B> Right, class... Extras>
  Matrix<R>& operator()(Out<Matrix<R>> result, Left&& left, Right&& right,
                        Extras&&... extras) const {
    const MatrixSize size(left.rowCount(), right.columnCount());
    return detail::Call(function(), layout(left, right))
        .write(result.container(), size, native_,
               std::forward_as_tuple(std::forward<Left>(left), std::forward<Right>(right)),
               extras...);
  }

 private:
  using Native = ossicle::AllPairs<R(A, B)>;

  static detail::Convention convention() {
    detail::Convention result = detail::convention<R, A, B>("AllPairs");
    result.inputs = {"lmatrix_t", "rmatrix_t"};
    result.arguments = {"&skelcl_0", "&skelcl_1", "skelcl_length(skelcl_0)"};
    result.accessors =
        detail::element_alias<A>("skelcl_left") + detail::element_alias<B>("skelcl_right") + R"(
      typedef skelcl_left_line lmatrix_t;
      typedef skelcl_right_line rmatrix_t;
      skelcl_left getElementFromRow(const lmatrix_t* row, long k) { return get(*row, k); }
      skelcl_right getElementFromColumn(const rmatrix_t* column, long k) { return get(*column, k); }
      long skelcl_length(lmatrix_t row) { return row.size; }
    )" + detail::hide_accessors;
    return result;
  }

  static detail::Layout layout(const Matrix<A>& left, const Matrix<B>& right) {
    using Kind = detail::Layout::Kind;
    const detail::Layout& other = right.distribution();
    if (!left.distribution().isValid() && other.kind() == Kind::single) left.setDistribution(other);
    detail::Layout rows = detail::layout_or(Kind::block, left);
    if (!other.isValid() || other.is_in_blocks()) {
      right.setDistribution(rows.kind() == Kind::single ? rows
                                                        : detail::Layout::implied(Kind::copy));
    }
    return rows;
  }

  Native native_;
};

}  // namespace skelcl
