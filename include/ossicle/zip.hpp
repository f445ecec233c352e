#pragma once

#include <ossicle/map.hpp>

namespace ossicle {

template <class Signature>
class Zip {
  static_assert(detail::never<Signature>,
                "Write Zip<R(A, B, ...)>, with the types of the result and of the inputs");
};

/// Map for two or more inputs of one shape: applies `R func(A a, B b, ..., extras...)` to the
/// elements at each position.
template <class R, class... Inputs>
class Zip<R(Inputs...)> : public detail::Elementwise {
  static_assert(sizeof...(Inputs) >= 2, "Zip takes two or more inputs; Map takes one");

 public:
  explicit Zip(const Source& source, MapOptions options = {})
      : Elementwise("Zip", source, detail::Results<R>::template signature<Inputs...>(), options) {}

  /// `zip(a, b, extras...)` returns a new container of the inputs' shape, or a tuple of them.
  /// `zip(out(result), a, b, extras...)` writes into `result` and returns it.
  template <class... Given>
  decltype(auto) operator()(Given&&... given) const {
    return call<R, Inputs...>(std::forward<Given>(given)...);
  }
};

}  // namespace ossicle
