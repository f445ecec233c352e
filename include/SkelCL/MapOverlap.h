#pragma once

#include <algorithm>
#include <climits>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/stencil.hpp>

#include <SkelCL/detail/Accessors.h>
#include <SkelCL/detail/Skeleton.h>

namespace skelcl {

template <class Signature>
class MapOverlap {
  static_assert(
      ossicle::detail::never<Signature>,
      "Write MapOverlap<R(T)>, with the types of the result and of the matrix's elements");
};

/// Applies `R func(input_matrix_t m, extras...)` to each element of a Matrix. The function reads
/// `getData(m, dx, dy)`, up to `range` columns and rows away.
template <class R, class T>
class MapOverlap<R(T)> : public detail::Skeleton {
 public:
  MapOverlap(const Source& text, unsigned range = 1,
             detail::Padding padding = detail::Padding::NEAREST, T neutral = T(),
             const std::string& name = "func")
      : Skeleton(text, name, convention()),
        native_(stencil(options_for(range, padding, neutral))) {}

  template <detail::MatrixOf<T> Input, class... Extras>
  Matrix<R> operator()(Input&& input, Extras&&... extras) const {
    return detail::Call(function(), layout(input))
        .template make<Matrix<R>>(native_, std::forward_as_tuple(std::forward<Input>(input)),
                                  extras...);
  }

  template <detail::MatrixOf<T> Input, class... Extras>
  Matrix<R>& operator()(Out<Matrix<R>> result, Input&& input, Extras&&... extras) const {
    const MatrixSize size = input.size();
    return detail::Call(function(), layout(input))
        .write(result.container(), size, native_, std::forward_as_tuple(std::forward<Input>(input)),
               extras...);
  }

 private:
  using Native = ossicle::Stencil<R(T)>;

  /// SkelCL takes a neutral value with any padding.
  static ossicle::StencilOptions<T> options_for(unsigned range, detail::Padding padding,
                                                T neutral) {
    const int reach = static_cast<int>(std::min<unsigned>(range, INT_MAX));
    if (padding == detail::Padding::NEAREST) return {.reach = reach};
    return {.border = ossicle::Border::constant, .reach = reach, .fill = neutral};
  }

  /// A source that serves several ranges may read beyond this one under a condition.
  Native stencil(ossicle::StencilOptions<T> options) {
    try {
      return build<Native>(options);
    } catch (const ossicle::SourceError& first) {
      options.reach.reset();
      try {
        return build<Native>(options);
      } catch (const ossicle::SourceError&) {
        throw first;
      }
    }
  }

  static detail::Convention convention() {
    using Read = std::conditional_t<std::is_arithmetic_v<R> && std::is_arithmetic_v<T>, R, T>;
    detail::Convention result = detail::convention<R, T>("MapOverlap");
    result.inputs = {"input_matrix_t"};
    result.accessors = detail::element_alias<T>("skelcl_cell") +
                       "typedef skelcl_cell_window input_matrix_t;\n" +
                       ossicle::device_name<Read>() +
                       " getData(input_matrix_t m, int dx, int dy) { return at(m, dx, dy); }\n" +
                       detail::hide_accessors;
    return result;
  }

  static const detail::Layout& layout(const Matrix<T>& input) {
    if (input.distribution().kind() != detail::Layout::Kind::overlap) {
      input.setDistribution(detail::Layout::implied(detail::Layout::Kind::overlap));
    }
    return input.distribution();
  }

  Native native_;
};

}  // namespace skelcl
