// AllPairs whose result goes to a Reduce, and is never stored.

#include <ossicle/views.hpp>

#include "fusion/models.hpp"

namespace ossicle::test {
namespace {

struct Nearest {
  int distance;
  Index index;
};
OSSICLE_STRUCT(Nearest, distance, index)

struct Inputs {
  Inputs(std::size_t rows, std::size_t depth, std::size_t columns)
      : a(rows, depth, numbers(rows * depth)),
        b(depth, columns, numbers(depth * columns, 2)),
        pairs(host::differences(numbers(rows * depth), numbers(depth * columns, 2), depth)) {}

  Matrix<int> a, b;
  std::vector<int> pairs;
};

void expect_folds(std::size_t rows, std::size_t depth, std::size_t columns) {
  SCOPED_TRACE(testing::Message() << rows << " x " << depth << " x " << columns);
  const CommonSkeletons with;
  const Inputs in(rows, depth, columns);
  const std::vector<int> weights = numbers(columns, 3);
  const std::vector<int> all = host::subtract(in.pairs, host::per_column(weights, rows));
  const auto cells = [&] {
    return with.subtract(anchors().differences(in.a, in.b), per_column(Vector<int>(weights)));
  };
  EXPECT_TRUE(holds(with.compose.rows(cells()), host::composed_rows(all, columns)));
  EXPECT_TRUE(holds(with.compose.columns(cells()),
                    host::composed_rows(host::transposed(all, columns), rows)));
  EXPECT_EQ(with.compose(cells()).value(), host::compose(all));
}

SUITE_ON_EVERY_SETUP(AllPairsFoldKernelShapes);

TEST_P(AllPairsFoldKernelShapes, KeepTheOrder) { expect_folds(37, 3, 45); }

SUITE_ON_EVERY_SETUP(AllPairsFolds);

TEST_P(AllPairsFolds, TakeFewOrManyOfEitherSide) {
  expect_folds(7, 3, 5003);
  expect_folds(5003, 3, 7);
  expect_folds(1100, 3, 1301);
}

TEST_P(AllPairsFolds, TakeLongLines) { expect_folds(150, 19, 131); }

TEST_P(AllPairsFolds, TakeVeryLongLinesInBands) {
  const Context::Scope scope(first_device(1, {.max_memory = 3 << 20}));
  expect_folds(600, 67, 201);
}

TEST_P(AllPairsFolds, FindTheFirstNearestWithoutTheMatrix) {
  static const Zip<int(int, int)> apart{"int apart(int a, int b) { return abs(a % 9 - b % 9); }"};
  static const AllPairs<int(int, int)> distances{sum, apart};
  static const Zip<Nearest(int, IndexPoint)> tag{
      "Nearest tag(int d, IndexPoint p) { return (Nearest){d, p.x + 10000 * p.y}; }"};
  static const Reduce<Nearest(Nearest)> nearer{
      "Nearest nearer(Nearest a, Nearest b) { return b.distance < a.distance ? b : a; }"};
  static const Map<Index(Nearest)> index{"Index index(Nearest n) { return n.index; }"};
  constexpr std::size_t rows = 2003, columns = 3001;
  const std::vector<int> a = numbers(rows * 2), b = numbers(columns * 2, 2);
  const std::vector<Index> expected = tabulate<Index>(rows, [&](std::size_t row) {
    const std::vector<int> all = tabulate<int>(columns, [&](std::size_t k) {
      return std::abs(a[2 * row] % 9 - b[k] % 9) +
             std::abs(a[2 * row + 1] % 9 - b[columns + k] % 9);
    });
    return std::ranges::min_element(all) - all.begin() + 10000 * row;
  });
  const Cost cost = cost_of([&] {
    const Matrix<int> named = distances(Matrix<int>(rows, 2, a), Matrix<int>(2, columns, b));
    EXPECT_TRUE(holds(index(nearer.rows(tag(named, indices(rows, columns)))), expected));
  });
  EXPECT_LT(cost.bytes, rows * columns);
}

TEST_P(AllPairsFolds, TakeAFunctionOfLinesAndAnExpensiveMapOnASmallDevice) {
  static const AllPairs<float(float, float)> apart{R"(float apart(float_line a, float_line b) {
    float sum = 0;
    for (int k = 0; k < a.size; ++k) sum += (get(a, k) - get(b, k)) * (get(a, k) - get(b, k));
    return sum;
  })"};
  static const Map<float(float)> bell{"float bell(float d) { return exp(-d) * cos(d) * cos(d); }"};
  constexpr std::size_t count = 1500;
  const std::vector<float> x = fractions(2 * count);
  const Context::Scope scope(same_devices({.max_memory = 2 << 20}));
  const Matrix<float> points(count, 2, x);
  const Vector<float> density = float_sum.rows(bell(apart(points, transposed(points))));
  for (std::size_t row = 0; row < count; row += 7) {
    double expected = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const double d =
          std::pow(std::hypot(x[2 * row] - x[2 * k], x[2 * row + 1] - x[2 * k + 1]), 2);
      expected += std::exp(-d) * std::cos(d) * std::cos(d);
    }
    ASSERT_NEAR(density[row], expected, 1e-5 * expected) << row;
  }
}

}  // namespace
}  // namespace ossicle::test
