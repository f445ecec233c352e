#pragma once

#include <algorithm>

#include "support/support.hpp"

namespace ossicle::test {

/// One skeleton of each kind that CommonSkeletons lacks, each with a plain loop beside it.
struct Anchors {
  const Stencil<int(int)> smooth{
      "int smooth(int_window w) { return (uint)at(w, -1) + 2 * (uint)at(w, 0) - at(w, 1); }"};
  const Stencil<int(int)> cross{R"(int cross(int_window w) {
    return (uint)at(w, -1, 0) + 2 * (uint)at(w, 1, 0) + 3 * (uint)at(w, 0, -1) - at(w, 0, 1);
  })"};
  const Filter<int> has_bit{"bool has_bit(int v, int bit) { return v >> bit & 1; }"};
  const Histogram<int> low_bits{"int low_bits(int v, int mask) { return v & mask; }"};
  const AllPairs<int(int, int)> differences{CommonSkeletons().compose, CommonSkeletons().subtract};
};

inline const Anchors& anchors() {
  static const Anchors all;
  return all;
}

namespace host {

inline std::vector<int> smooth(const std::vector<int>& x) {
  return tabulate<int>(x.size(), [&](std::size_t i) {
    return static_cast<uint>(x[i - (i > 0 ? 1 : 0)]) + 2 * static_cast<uint>(x[i]) -
           x[std::min(i + 1, x.size() - 1)];
  });
}

inline std::vector<int> cross(const std::vector<int>& x, std::size_t columns) {
  return tabulate<int>(x.size(), [&](std::size_t i) {
    const auto near = [&](bool exists, std::size_t at) {
      return static_cast<uint>(x[exists ? at : i]);
    };
    return near(i % columns > 0, i - 1) + 2 * near((i + 1) % columns > 0, i + 1) +
           3 * near(i >= columns, i - columns) - near(i + columns < x.size(), i + columns);
  });
}

inline std::vector<int> has_bit(std::vector<int> x, int bit) {
  std::erase_if(x, [=](int v) { return (v >> bit & 1) == 0; });
  return x;
}

inline std::vector<std::uint64_t> low_bits(const std::vector<int>& x, int mask) {
  std::vector<std::uint64_t> counts(mask + 1);
  for (const int v : x) ++counts[v & mask];
  return counts;
}

inline std::vector<int> composed_rows(const std::vector<int>& x, std::size_t columns) {
  return tabulate<int>(x.size() / columns, [&](std::size_t row) {
    return compose({x.data() + row * columns, x.data() + (row + 1) * columns});
  });
}

/// Exclusive with a start value.
inline std::vector<int> scanned_rows(const std::vector<int>& x, std::size_t columns,
                                     std::optional<int> start = std::nullopt) {
  std::vector<int> all;
  for (const int* row = x.data(); row != x.data() + x.size(); row += columns) {
    std::ranges::copy(composing({row, row + columns}, start), std::back_inserter(all));
  }
  return all;
}

inline std::vector<int> summed_rows(const std::vector<int>& x, std::size_t columns) {
  return tabulate<int>(x.size() / columns, [&](std::size_t row) {
    return sum({x.data() + row * columns, x.data() + (row + 1) * columns});
  });
}

inline std::vector<int> per_row(const std::vector<int>& v, std::size_t columns) {
  return tabulate<int>(v.size() * columns, [&](std::size_t i) { return v[i / columns]; });
}

inline std::vector<int> per_column(const std::vector<int>& v, std::size_t rows) {
  return tabulate<int>(v.size() * rows, [&](std::size_t i) { return v[i % v.size()]; });
}

/// Of a matrix with this many columns.
inline std::vector<int> transposed(const std::vector<int>& x, std::size_t columns) {
  const std::size_t rows = x.size() / columns;
  return tabulate<int>(x.size(), [&](std::size_t i) { return x[i % rows * columns + i / rows]; });
}

inline std::vector<int> differences(const std::vector<int>& a, const std::vector<int>& b,
                                    std::size_t depth) {
  const std::size_t columns = b.size() / depth;
  return tabulate<int>(a.size() / depth * columns, [&](std::size_t i) {
    return compose(tabulate<int>(depth, [&](std::size_t k) {
      return static_cast<uint>(a[i / columns * depth + k]) - b[k * columns + i % columns];
    }));
  });
}

}  // namespace host
}  // namespace ossicle::test
