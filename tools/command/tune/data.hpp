#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include <ossicle/ossicle.hpp>

// The workloads' data is made and hashed on the device: moving it would take longer than timing it.

namespace ossicle::command::tune {

template <class T>
inline constexpr const char* type_name = std::is_same_v<T, float> ? "float"
                                         : sizeof(T) == 1         ? "uchar"
                                         : sizeof(T) == 4         ? "uint"
                                                                  : "ulong";

/// A source in which `T` is the type, and `ulong mixed(ulong)` a hash.
template <class T>
Source source_for(const std::string& code) {
  Source source(R"(ulong mixed(ulong x) {
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15ul + 1;
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9ul;
    return x ^ x >> 32;
  })" + code);
  source.define("T", type_name<T>).define("FLOATS", std::is_same_v<T, float> ? "1" : "0");
  return source;
}

/// Integers get all their bits, and floats are the halves from -7.5 to 7.5.
template <class C, class T = typename C::value_type>
void fill(C& container, std::uint32_t seed) {
  static const Map<void(Index)> random{source_for<T>(R"(
    void func(Index i, __global T* all, ulong seed) {
      const ulong bits = mixed(i + (seed << 32));
      all[i] = FLOATS ? (T)((bits & 15) - 7.5f) : (T)bits;
    })")};
  random(indices(container.size()), out(container), seed);
}

template <class C, class T = typename C::value_type>
std::uint64_t digest(const C& container) {
  static const Map<std::uint64_t(Index)> hashes{source_for<T>(R"(
    ulong func(Index i, __global const T* all) {
      return mixed(mixed(i) + (FLOATS ? (ulong)as_uint((float)all[i]) : (ulong)all[i]));
    })")};
  static const Reduce<std::uint64_t(std::uint64_t)> sum{
      "ulong func(ulong a, ulong b) { return a + b; }", 0};
  return sum(hashes(indices(container.size()), container)).value();
}

}  // namespace ossicle::command::tune
