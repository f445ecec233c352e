#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include <ossicle/reduce.hpp>

#include <SkelCL/detail/Skeleton.h>

namespace skelcl {

template <class Signature>
class Reduce {
  static_assert(ossicle::detail::never<Signature>, "Write Reduce<T(T)> for `T func(T a, T b)`");
};

/// Folds all elements, in order, into a Vector of one. `id` is the result for an empty input only.
template <class T>
class Reduce<T(T)> : public detail::Skeleton {
 public:
  Reduce(const Source& text, std::string identity = "0", const std::string& name = "func")
      : Skeleton(text, name, detail::convention<T, T, T>("Reduce")),
        native_(build<ossicle::Reduce<T(T)>>()),
        id_(std::move(identity)) {}

  const std::string& id() const { return id_; }
  const ossicle::Reduce<T(T)>& native() const { return native_; }

  template <detail::ContainerOf<T> Input, class... Extras>
  Vector<T> operator()(Input&& input, Extras&&... extras) const {
    Vector<T> result;
    (*this)(out(result), std::forward<Input>(input), extras...);
    return result;
  }

  template <detail::ContainerOf<T> Input, class... Extras>
  Vector<T>& operator()(Out<Vector<T>> result, Input&& input, Extras&&... extras) const {
    using Kind = detail::Layout::Kind;
    const detail::Layout layout = detail::layout_or(Kind::single, input);
    Vector<T>& target = result.container();
    std::optional<ossicle::Scalar<T>> total;
    const auto fold = [&](auto&& elements, auto&... rest) {
      total = elements.empty() ? ossicle::Scalar<T>(detail::value_of<T>(id_, function()))
                               : native_(std::forward<decltype(elements)>(elements), rest...);
    };
    detail::Call(function(), layout)
        .spread()
        .run(fold, std::forward_as_tuple(std::forward<Input>(input)), extras...);

    // The result is made ready while the devices work. In blocks, only the last of them would see
    // it as an extra argument.
    if (target.empty()) target.assign(1, T());
    target.setDistribution(layout.devices().size() == 1 ? layout
                                                        : detail::Layout::implied(Kind::single));
    T& first = target.front();
    first = total->value();
    return target;
  }

 private:
  ossicle::Reduce<T(T)> native_;
  std::string id_;
};

}  // namespace skelcl
