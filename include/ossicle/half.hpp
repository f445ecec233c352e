#pragma once

#include <cstdint>

#include <ossicle/detail/type.hpp>

namespace ossicle {

/// A 16-bit float, for storage. Any device can read and write it; arithmetic is done in `float`.
struct OSSICLE_API Half {
  Half() = default;
  /// Rounds to the nearest, ties to even.
  Half(double value);
  operator float() const;

  std::uint16_t bits;
};

using half2 = Lanes<Half, 2>;
using half3 = Lanes<Half, 3>;
using half4 = Lanes<Half, 4>;
using half8 = Lanes<Half, 8>;
using half16 = Lanes<Half, 16>;

template <>
struct detail::Describe<Half> {
  static Type type() { return number_type(Number::f16); }
};

template <int N>
struct detail::Describe<Lanes<Half, N>> {
  static Type type() { return number_type(Number::f16, N); }
};

}  // namespace ossicle
