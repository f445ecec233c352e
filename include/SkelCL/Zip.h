#pragma once

#include <string>
#include <tuple>
#include <utility>

#include <ossicle/zip.hpp>

#include <SkelCL/detail/Skeleton.h>

namespace skelcl {

template <class Signature>
class Zip {
  static_assert(ossicle::detail::never<Signature>,
                "Write Zip<R(A, B)>, with two inputs and no extra arguments");
};

/// Applies `R func(A left, B right, extras...)` to the elements at each position. R may be void.
template <class R, class A, class B>
class Zip<R(A, B)> : public detail::Elementwise<ossicle::Zip<R(A, B)>> {
 public:
  Zip(const Source& text, const std::string& name = "func")
      : Zip::Elementwise(text, name, detail::convention<R, A, B>("Zip"), false) {}

  template <detail::ContainerOf<A> Left, detail::ContainerOf<B> Right, class... Extras>
  auto operator()(Left&& left, Right&& right, Extras&&... extras) const {
    const detail::Layout& where = layout(left, right);
    return this->template call<R>(
        where, std::forward_as_tuple(std::forward<Left>(left), std::forward<Right>(right)),
        extras...);
  }

  template <detail::ContainerOf<R> C, detail::ContainerOf<A> Left, detail::ContainerOf<B> Right,
            class... Extras>
  C& operator()(Out<C> result, Left&& left, Right&& right, Extras&&... extras) const {
    const auto size = left.size();
    return detail::Call(this->function(), layout(left, right))
        .write(result.container(), size, this->native(),
               std::forward_as_tuple(std::forward<Left>(left), std::forward<Right>(right)),
               extras...);
  }

 private:
  template <class Left, class Right>
  static const detail::Layout& layout(const Left& left, const Right& right) {
    const detail::Layout& a = left.distribution();
    const detail::Layout& b = right.distribution();
    if (a.isValid() != b.isValid()) {
      a.isValid() ? right.setDistribution(a) : left.setDistribution(b);
    } else if (!a.isValid() || a != b) {
      const detail::Layout blocks = detail::Layout::implied(detail::Layout::Kind::block);
      left.setDistribution(blocks);
      right.setDistribution(blocks);
    }
    return a;
  }
};

}  // namespace skelcl
