#pragma once

#include <cstddef>
#include <cstdint>

namespace ossicle {

/// The host's side of an OpenCL vector type, with its size and alignment. Up to four lanes are
/// named `x`, `y`, `z` and `w`; all can be indexed. Three lanes take the room of four.
template <class T, int N>
struct alignas(sizeof(T) * N) Lanes {
  T s[N];

  constexpr T& operator[](std::size_t i) { return s[i]; }
  constexpr const T& operator[](std::size_t i) const { return s[i]; }
  bool operator==(const Lanes&) const = default;
};

template <class T>
struct alignas(sizeof(T) * 2) Lanes<T, 2> {
  T x, y;

  constexpr T& operator[](std::size_t i) { return i == 0 ? x : y; }
  constexpr const T& operator[](std::size_t i) const { return i == 0 ? x : y; }
  bool operator==(const Lanes&) const = default;
};

template <class T>
struct alignas(sizeof(T) * 4) Lanes<T, 3> {
  T x, y, z;

  constexpr T& operator[](std::size_t i) { return i == 0 ? x : i == 1 ? y : z; }
  constexpr const T& operator[](std::size_t i) const { return i == 0 ? x : i == 1 ? y : z; }
  bool operator==(const Lanes&) const = default;
};

template <class T>
struct alignas(sizeof(T) * 4) Lanes<T, 4> {
  T x, y, z, w;

  constexpr T& operator[](std::size_t i) { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
  constexpr const T& operator[](std::size_t i) const {
    return i == 0 ? x : i == 1 ? y : i == 2 ? z : w;
  }
  bool operator==(const Lanes&) const = default;
};

/// `using namespace ossicle::vector_types` brings in these names alone.
inline namespace vector_types {

using uchar = std::uint8_t;
using ushort = std::uint16_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;

#define OSSICLE_VECTOR_TYPES(name, T) \
  using name##2 = Lanes<T, 2>;        \
  using name##3 = Lanes<T, 3>;        \
  using name##4 = Lanes<T, 4>;        \
  using name##8 = Lanes<T, 8>;        \
  using name##16 = Lanes<T, 16>;

OSSICLE_VECTOR_TYPES(char, std::int8_t)
OSSICLE_VECTOR_TYPES(uchar, std::uint8_t)
OSSICLE_VECTOR_TYPES(short, std::int16_t)
OSSICLE_VECTOR_TYPES(ushort, std::uint16_t)
OSSICLE_VECTOR_TYPES(int, std::int32_t)
OSSICLE_VECTOR_TYPES(uint, std::uint32_t)
OSSICLE_VECTOR_TYPES(long, std::int64_t)
OSSICLE_VECTOR_TYPES(ulong, std::uint64_t)
OSSICLE_VECTOR_TYPES(float, float)
OSSICLE_VECTOR_TYPES(double, double)

#undef OSSICLE_VECTOR_TYPES

}  // namespace vector_types
}  // namespace ossicle
