#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace ossicle {

/// A container that a call may write. See `out`.
template <class C>
class Out {
 public:
  explicit Out(C& container) : container_(&container) {}

  C& container() const { return *container_; }

 private:
  C* container_;
};

/// Before the inputs, receives the result: it is resized to fit, and may be one of the inputs.
/// After them, is an extra argument that the function may write: it keeps its size and contents.
template <class C>
Out<C> out(C& container) {
  static_assert(!std::is_const_v<C>, "out() needs a container that is not const");
  return Out<C>(container);
}

/// See `out_if`.
template <class C>
struct OutIf {
  bool written;
  C& container;
};

/// An extra argument that is `out(container)` if `written`, and otherwise the container itself. It
/// is for code that learns from a skeleton's `facts()` what the function writes.
template <class C>
OutIf<C> out_if(bool written, C& container) {
  return {written, out(container).container()};
}

/// Local memory for a `__local T*` parameter. See `local`.
struct Local {
  std::size_t bytes = 0;
};

/// An extra argument that gives each work-group this much local memory.
inline Local local(std::size_t bytes) { return {bytes}; }

/// See `arg`. It refers to the name, and to a value that has a name of its own.
template <class A>
struct Named {
  std::string_view name;
  A value;
};

/// An extra argument for the parameter of this name. Named arguments follow the others, in any
/// order: `blur(image, arg("sigma", 2.0f))`.
template <class A>
Named<A> arg(std::string_view name, A&& value) {
  return {name, std::forward<A>(value)};
}

}  // namespace ossicle
