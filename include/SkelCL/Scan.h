#pragma once

#include <string>
#include <tuple>
#include <utility>

#include <ossicle/scan.hpp>

#include <SkelCL/detail/Skeleton.h>

namespace skelcl {

template <class Signature>
class Scan {
  static_assert(ossicle::detail::never<Signature>, "Write Scan<T(T)> for `T func(T a, T b)`");
};

/// Gives each element the total of `id` and the elements before it, in order.
template <class T>
class Scan<T(T)> : public detail::Skeleton {
 public:
  Scan(const Source& text, const std::string& identity = "0", const std::string& name = "func")
      : Skeleton(text, name, detail::convention<T, T, T>("Scan")),
        exclusive_{build<ossicle::Scan<T(T)>>(), detail::value_of<T>(identity, function())} {}

  template <detail::ContainerOf<T> Input, class... Extras>
  auto operator()(Input&& input, Extras&&... extras) const {
    return detail::Call(function(), detail::layout_or(detail::Layout::Kind::single, input))
        .spread()
        .template make<detail::Like<Input, T>>(
            exclusive_, std::forward_as_tuple(std::forward<Input>(input)), extras...);
  }

  template <detail::ContainerOf<T> C, detail::ContainerOf<T> Input, class... Extras>
  C& operator()(Out<C> result, Input&& input, Extras&&... extras) const {
    const auto size = input.size();
    return detail::Call(function(), detail::layout_or(detail::Layout::Kind::single, input))
        .spread()
        .write(result.container(), size, exclusive_,
               std::forward_as_tuple(std::forward<Input>(input)), extras...);
  }

 private:
  /// Called like a Map.
  struct Exclusive {
    template <class Input, class... Extras>
      requires std::is_same_v<typename std::remove_cvref_t<Input>::value_type, T>
    auto operator()(Input&& input, Extras&... extras) const {
      return scan.exclusive(std::forward<Input>(input), start, extras...);
    }
    template <class C, class Input, class... Extras>
    void operator()(Out<C> result, Input&& input, Extras&... extras) const {
      scan.exclusive(result, std::forward<Input>(input), start, extras...);
    }

    ossicle::Scan<T(T)> scan;
    T start;
  };

  Exclusive exclusive_;
};

}  // namespace skelcl
