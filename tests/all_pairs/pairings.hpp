#pragma once

#include "support/support.hpp"

// What the tests of AllPairs share.
namespace ossicle::test {

/// Of an n x d and a d x m Matrix.
struct PairExtents {
  std::size_t n, d, m;

  friend std::ostream& operator<<(std::ostream& stream, const PairExtents& e) {
    return stream << e.n << " x " << e.d << " x " << e.m;
  }
};

inline Matrix<int> number_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  return {rows, columns, numbers(rows * columns, seed)};
}

/// Calls `step(total, a(i, k), b(k, j))` for each pair in ascending k, from `first` on.
template <class R, class A, class B, class Step>
std::vector<R> fold_pairs(const Matrix<A>& a, const Matrix<B>& b, std::vector<R> totals,
                          std::size_t first, const Step& step) {
  const std::size_t d = a.columns();
  const std::size_t m = b.columns();
  const A* left = a.data();
  const B* right = b.data();
  for (std::size_t i = 0; i < totals.size(); ++i) {
    R total = totals[i];
    for (std::size_t k = first; k < d; ++k) {
      total = step(total, left[i / m * d + k], right[k * m + i % m]);
    }
    totals[i] = total;
  }
  return totals;
}

template <class R, class A, class B, class Step>
std::vector<R> fold_pairs(const Matrix<A>& a, const Matrix<B>& b, const R& start,
                          const Step& step) {
  return fold_pairs(a, b, std::vector<R>(a.rows() * b.columns(), start), 0, step);
}

template <class R>
testing::AssertionResult is_matrix(const Matrix<R>& actual, const PairExtents& extents,
                                   const std::vector<R>& expected) {
  if (actual.rows() == extents.n && actual.columns() == extents.m) return holds(actual, expected);
  return testing::AssertionFailure() << "it is " << actual.rows() << " x " << actual.columns();
}

/// Horner's rule over `a - weight * b`, in which any change of order or count shows.
struct Horner {
  static constexpr int start = 7;
  static constexpr int factor = 31;
  static constexpr int weight = 5;

  static const Horner& skeletons() {
    static const Horner all;
    return all;
  }

  static int zip(int a, int b) { return static_cast<int>(a - uint{weight} * b); }
  static int step(int total, int a, int b) {
    return static_cast<int>(uint{factor} * total + zip(a, b));
  }

  static std::vector<int> from_start(const Matrix<int>& a, const Matrix<int>& b) {
    return fold_pairs(a, b, start, step);
  }
  static std::vector<int> from_first(const Matrix<int>& a, const Matrix<int>& b) {
    const std::size_t m = b.columns();
    const auto first = [&](std::size_t i) { return zip(a(i / m, 0), b(0, i % m)); };
    return fold_pairs(a, b, tabulate<int>(a.rows() * m, first), 1, step);
  }

  Source reducer{"int func(int total, int next, uint factor) { return total * factor + next; }"};
  Zip<int(int, int)> zipper{"int func(int a, int b, uint weight) { return a - weight * b; }"};

  /// Each takes `(a, b, factor, weight)`.
  AllPairs<int(int, int)> started{Reduce<int(int)>{reducer, start}, zipper};
  AllPairs<int(int, int)> unstarted{Reduce<int(int)>{reducer}, zipper};
  AllPairs<int(int, int)> by_lines{R"(
    int func(int_line row, int_line column, uint factor, uint weight) {
      uint total = 7;
      for (long k = 0; k < row.size; ++k) total = total * factor + get(row, k) - weight * get(column, k);
      return column.size == row.size ? total : 0;
    })"};

  /// The two forms that give `from_start`.
  std::array<const AllPairs<int(int, int)>*, 2> forms() const { return {&started, &by_lines}; }
};

}  // namespace ossicle::test
