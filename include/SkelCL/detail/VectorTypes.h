#pragma once

#include <cstdint>

namespace skelcl {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name types.
#define SKELCL_VECTOR_TYPES(name, T)                                           \
  struct alignas(2 * sizeof(T)) name##2 { T s0, s1; };                         \
  struct alignas(4 * sizeof(T)) name##4 { T s0, s1, s2, s3; };                 \
  struct alignas(8 * sizeof(T)) name##8 { T s0, s1, s2, s3, s4, s5, s6, s7; }; \
  struct alignas(16 * sizeof(T)) name##16 {                                    \
    T s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf;          \
  };                                                                           \
  using name##3 = name##4;
// NOLINTEND(bugprone-macro-parentheses)

SKELCL_VECTOR_TYPES(char, std::int8_t)
SKELCL_VECTOR_TYPES(uchar, std::uint8_t)
SKELCL_VECTOR_TYPES(short, std::int16_t)
SKELCL_VECTOR_TYPES(ushort, std::uint16_t)
SKELCL_VECTOR_TYPES(int, std::int32_t)
SKELCL_VECTOR_TYPES(uint, std::uint32_t)
SKELCL_VECTOR_TYPES(long, std::int64_t)
SKELCL_VECTOR_TYPES(ulong, std::uint64_t)
SKELCL_VECTOR_TYPES(float, float)
SKELCL_VECTOR_TYPES(double, double)

#undef SKELCL_VECTOR_TYPES

}  // namespace skelcl
