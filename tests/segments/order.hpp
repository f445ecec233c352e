#pragma once

#include "support/support.hpp"

namespace ossicle::test {

/// Orders by the bits above the lowest ten, so that many keys tie and a wrong order of them shows.
inline const Sort<int>& coarse() {
  static const Sort<int> sort{"bool coarse(int a, int b) { return a >> 10 < b >> 10; }"};
  return sort;
}

inline const Sort<int>& largest_first() {
  static const Sort<int> sort({.descending = true});
  return sort;
}

namespace host {

inline bool coarse(int a, int b) { return a >> 10 < b >> 10; }

inline std::vector<int> first_coarse(std::vector<int> x, std::size_t k = SIZE_MAX) {
  std::stable_sort(x.data(), x.data() + x.size(), coarse);
  x.resize(std::min(k, x.size()));
  return x;
}

}  // namespace host
}  // namespace ossicle::test
