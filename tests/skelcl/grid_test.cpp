// SkelCL's MapOverlap and AllPairs.

#include <SkelCL/AllPairs.h>
#include <SkelCL/MapOverlap.h>

#include "skelcl/fixtures.hpp"

namespace {

using namespace skelcl;
using namespace ossicle::test;
using detail::globalDeviceList;
using detail::Padding;
using ossicle::ArgumentError;
using ossicle::SourceError;
using Ints = std::vector<int>;
using Kind = detail::Layout::Kind;

// As from a header that two files include.
namespace once {
SKELCL_COMMON_DEFINITION(typedef struct { int low, high; } Bounds;)  // NOLINT(modernize-use-using)
}
namespace twice {
SKELCL_COMMON_DEFINITION(typedef struct { int low, high; } Bounds;)  // NOLINT(modernize-use-using)
}
using once::Bounds;

Matrix<int> small_numbers(std::size_t rows, std::size_t columns, int seed) {
  Ints elements = numbers(rows * columns, seed);
  for (int& element : elements) element %= 10;
  return {elements, {rows, columns}};
}

template <class F>
Ints grid(int rows, int columns, const F& element) {
  return tabulate<int>(static_cast<std::size_t>(rows) * columns, [&](std::size_t i) {
    return element(static_cast<int>(i) / columns, static_cast<int>(i) % columns);
  });
}

SKELCL_SUITE(SkelclGrids, one_shape());

TEST_P(SkelclGrids, GetDataTakesTheColumnFirstAndPads) {
  constexpr const char* source = R"(
    int at(int v) { return 100 * v; }
    int shifted(input_matrix_t m, int dx, __global int* weights) {
      return at(getData(m, dx, 0)) + weights[1] * getData(m, -1, 2) + getData(m, 0, -1);
    })";
  const Matrix<int> m = small_numbers(7, 5, 1);
  Vector<int> weights = skelcl_vector(Ints{0, 10});
  for (const Padding padding : {Padding::NEAREST, Padding::NEUTRAL}) {
    const auto cell = [&](int row, int column) {
      const int y = std::clamp(row, 0, 6);
      const int x = std::clamp(column, 0, 4);
      return padding == Padding::NEUTRAL && (y != row || x != column) ? 77 : m[y][x];
    };
    const Ints expected = grid(7, 5, [&](int y, int x) {
      return 100 * cell(y, x + 2) + 10 * cell(y + 2, x - 1) + cell(y - 1, x);
    });
    const MapOverlap<int(int)> shifted(source, 2, padding, 77, "shifted");
    distribution::setSingle(m);
    Matrix<int> result = shifted(m, 2, weights);
    EXPECT_EQ(contents(result), expected);
    EXPECT_TRUE(kind_of(m) == Kind::overlap && kind_of(result) == Kind::overlap);

    result = Matrix<int>(contents(m), 5);
    EXPECT_EQ(contents(shifted(out(result), result, 2, weights)), expected);
  }
  EXPECT_TRUE(throws<SourceError>(
      [] { MapOverlap<int(int)>(source, 1, Padding::NEAREST, 0, "shifted"); }, {"reach"}));
}

TEST_P(SkelclGrids, GetDataMayPassTheRangeUnderACondition) {
  const MapOverlap<int(int)> next(
      "int func(input_matrix_t m, int far) { return far ? getData(m, 2, 0) : getData(m, 1, 0); }",
      1);
  EXPECT_EQ(contents(next(Matrix<int>({1, 2, 3, 4}, {1, 4}), 0)), (Ints{2, 3, 4, 4}));
}

TEST_P(SkelclGrids, AllPairsSeesAllOfARightMatrixThatIsAlsoAnExtra) {
  const AllPairs<int(int, int)> pick(R"(
    int func(lmatrix_t* l, rmatrix_t* r, const unsigned int d, int_matrix_t b) {
      return get(b, getElementFromRow(l, 0), 0);
    })");
  Matrix<int> rows({2, 0, 0, 1, 0, 0, 0, 0, 0}, {3, 3});
  Matrix<int> right({7, 8, 9}, {3, 1});
  EXPECT_EQ(contents(pick(rows, right, right)), (Ints{9, 8, 7}));
}

TEST_P(SkelclGrids, GetDataHasTheResultsTypeAndWorkItemsCountColumnsFirst) {
  const MapOverlap<float(unsigned char)> half(R"(float func(input_matrix_t m) {
    return getData(m, 1, 0) / 2 + 10 * get_global_id(0) + 100 * get_global_id(1);
  })");
  const std::size_t rows = 7;
  const Matrix<float> result = half(Matrix<unsigned char>({rows, 3}, 5));
  for (std::size_t y = 0; y < rows; ++y) {
    const auto row = static_cast<float>(y - block_bounds(rows)[owner(y, rows)]);
    EXPECT_EQ(std::vector<float>(result.row_begin(y), result.row_end(y)),
              (std::vector<float>{100 * row + 2.5F, 100 * row + 12.5F, 100 * row + 22.5F}));
  }
}

TEST_P(SkelclGrids, CommonDefinitionsReachMapOverlapAndMayBeRepeated) {
  const MapOverlap<int(Bounds)> width(
      "int func(input_matrix_t m) { return getData(m, 1, 0).high - getData(m, 0, 0).low; }");
  EXPECT_EQ(contents(width(Matrix<Bounds>(std::vector<Bounds>{{1, 20}, {3, 40}}, 2))),
            (Ints{39, 37}));
  EXPECT_NO_THROW(MapOverlap<int(int)>(R"(
    typedef struct { int low, high; } Bounds;
    int func(input_matrix_t m) { return (Bounds){getData(m, 0, 0), 1}.low; })"));
}

AllPairs<int(int, int)> weighted_pairs() {
  const Reduce<int(int)> horner("int step(int total, int v, int base) { return total * base + v; }",
                                "7", "step");
  const Zip<int(int, int)> difference(
      "int func(int a, int b, __global int* factor) { return a - *factor * b; }");
  return {horner, difference};
}

TEST_P(SkelclGrids, AllPairsFoldsInAscendingOrderFromTheId) {
  const AllPairs<int(int, int)> pairs = weighted_pairs();
  const Matrix<int> left = small_numbers(7, 4, 1);
  const Matrix<int> right = small_numbers(4, 5, 2);
  Vector<int> factor(1, 2);
  const Ints expected = grid(7, 5, [&](int i, int j) {
    int total = 7;
    for (int k = 0; k < 4; ++k) total = total * 3 + left[i][k] - 2 * right[k][j];
    return total;
  });

  const auto kinds_after = [&](const auto& first, const auto& second) {
    left.setDistribution(first);
    right.setDistribution(second);
    Matrix<int> result;
    EXPECT_EQ(contents(pairs(out(result), left, right, 3, factor)), expected);
    EXPECT_TRUE(result.size() == MatrixSize(7, 5) && result.distribution() == left.distribution());
    return std::pair(kind_of(left), kind_of(right));
  };
  const detail::Distribution<Matrix<int>> unset;
  const detail::SingleDistribution<Matrix<int>> single(globalDeviceList.back());
  const detail::BlockDistribution<Matrix<int>> block;
  EXPECT_EQ(kinds_after(unset, unset), std::pair(Kind::block, Kind::copy));
  EXPECT_EQ(kinds_after(unset, block), std::pair(Kind::block, Kind::copy));
  EXPECT_EQ(kinds_after(unset, single), std::pair(Kind::single, Kind::single));
  EXPECT_EQ(kinds_after(single, unset), std::pair(Kind::single, Kind::single));
  EXPECT_EQ(kinds_after(single, block), std::pair(Kind::single, Kind::single));

  EXPECT_TRUE(throws<ArgumentError>([&] { pairs(left, left, 3, factor); }, {"AllPairs", "7 x 4"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { pairs(left, right); }, {"AllPairs", "(`base`, `factor`)"}));
}

TEST_P(SkelclGrids, AllPairsReadsARowAndAColumn) {
  const AllPairs<int(int, float)> pairs(std::string(R"(
    int get(lmatrix_t* row, int k) { return getElementFromRow(row, k); }
    int pair(lmatrix_t* l, rmatrix_t* r, const unsigned int d, int scale) {
      int total = 0;
      for (int k = 0; k < d; ++k) total += (k + 1) * get(l, k) - getElementFromColumn(r, k);
      return total + scale * (10 * get_global_id(1) + get_global_id(0));
    })"),
                                        "pair");
  const Matrix<int> left = small_numbers(7, 4, 1);
  const Ints right = contents(small_numbers(4, 5, 2));
  const Ints expected = grid(7, 5, [&](int i, int j) {
    int total = 1000 * (10 * (i - static_cast<int>(block_bounds(7)[owner(i, 7)])) + j);
    for (int k = 0; k < 4; ++k) total += (k + 1) * left[i][k] - right[k * 5 + j];
    return total;
  });
  EXPECT_EQ(contents(pairs(left, Matrix<float>(right.begin(), right.end(), 5), 1000)), expected);
}

}  // namespace
