#pragma once

#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/map.hpp>

#include <SkelCL/detail/Skeleton.h>

namespace skelcl {
namespace detail {

template <class T>
using NativeInput =
    std::conditional_t<std::is_same_v<T, Index>, ossicle::Index,
                       std::conditional_t<std::is_same_v<T, IndexPoint>, ossicle::IndexPoint, T>>;

template <class R, class T>
Convention map_convention() {
  Convention result = convention<R, NativeInput<T>>("Map");
  if constexpr (!std::is_same_v<T, NativeInput<T>>) {
    result.positions =
        "typedef size_t Index;\n"
        "typedef struct { size_t x, y; } skelcl_IndexPoint;\n"
        "skelcl_IndexPoint skelcl_point(IndexPoint p) { return (skelcl_IndexPoint){p.x, p.y}; }\n"
        "#define IndexPoint skelcl_IndexPoint\n";
  }
  if constexpr (std::is_same_v<T, IndexPoint>) {
    result.inputs = {"IndexPoint"};
    result.arguments = {"skelcl_point(skelcl_0)"};
  }
  return result;
}

}  // namespace detail

template <class Signature>
class Map {
  static_assert(ossicle::detail::never<Signature>,
                "Write Map<R(T)>, with one input. For two, write Zip<R(A, B)>");
};

/// Applies `R func(T element, extras...)` to each element. R may be void, and T a position.
template <class R, class T>
class Map<R(T)> : public detail::Elementwise<ossicle::Map<R(detail::NativeInput<T>)>> {
 public:
  Map(const Source& text, const std::string& name = "func")
      : Map::Elementwise(text, name, detail::map_convention<R, T>(),
                         std::is_same_v<T, IndexPoint>) {}

  template <detail::ContainerOf<T> Input, class... Extras>
  auto operator()(Input&& input, Extras&&... extras) const {
    const detail::Layout& where = layout(input);
    return this->template call<R>(where, std::forward_as_tuple(std::forward<Input>(input)),
                                  extras...);
  }

  template <detail::ContainerOf<R> C, detail::ContainerOf<T> Input, class... Extras>
  C& operator()(Out<C> result, Input&& input, Extras&&... extras) const {
    const auto size = input.size();
    return detail::Call(this->function(), layout(input))
        .write(result.container(), size, this->native(),
               std::forward_as_tuple(std::forward<Input>(input)), extras...);
  }

 private:
  template <class Input>
  static const detail::Layout& layout(const Input& input) {
    return detail::layout_or(detail::Layout::Kind::block, input);
  }
};

}  // namespace skelcl
