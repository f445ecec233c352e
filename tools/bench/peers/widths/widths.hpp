#pragma once

#include <cstdint>

#include "formulas.hpp"
#include "peers/peer.hpp"

// The basic operations on elements of 1, 8 and 12 bytes. Sums wrap around.
namespace bench::widths {

struct Triple {
  std::uint32_t a, b, c;
};

BENCH_ANYWHERE inline Triple operator+(Triple x, Triple y) {
  return {x.a + y.a, x.b + y.b, x.c + y.c};
}

struct Twice {
  template <class T>
  BENCH_ANYWHERE T operator()(T v) const {
    return v + v;
  }
};

struct Plus {
  template <class T>
  BENCH_ANYWHERE T operator()(T x, T y) const {
    return x + y;
  }
};

/// Holds for half of the elements.
struct HasBit {
  BENCH_ANYWHERE bool operator()(std::uint64_t v) const { return (v & 2) != 0; }
  BENCH_ANYWHERE bool operator()(Triple v) const { return (v.a & 2) != 0; }
};

enum class Work : std::uint8_t { map, sum, scan, filter };

/// Both are there for `std::uint8_t`, `std::uint64_t` and Triple.
template <class T>
Trial standard(std::span<const T> x, Work work);
template <class T>
Trial nvidia_library(Data& data, std::span<const T> x, Work work);

}  // namespace bench::widths
