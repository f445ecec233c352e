#include <ossicle/ops.hpp>
#include <ossicle/views.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using namespace ops;

template <class Result, class Wanted>
constexpr bool is = std::is_same_v<Result, Wanted>;

constexpr auto floats = [] { return Vector<float>(); };
constexpr auto bytes = [] { return Vector<uchar>(); };
static_assert(is<decltype(0.5 * floats()), Vector<float>>);
static_assert(is<decltype(0.5 * bytes()), Vector<double>>);
static_assert(is<decltype(bytes() + bytes()), Vector<int>>);
static_assert(is<decltype(minimum(bytes(), bytes())), Vector<uchar>>);
static_assert(is<decltype((floats() < 1) & ~(bytes() > 2)), Vector<bool>>);
static_assert(is<decltype(floats() == floats()), bool>);
static_assert(is<decltype(ops::sum(bytes())), Scalar<std::uint64_t>>);
static_assert(is<decltype(mean(bytes())), Scalar<double>>);
static_assert(is<decltype(exp(mean(floats())) + 1), Scalar<float>>);
static_assert(is<decltype(sqrt(mean(floats()))), Scalar<float>>);

SUITE_ON_EVERY_SETUP(Ready);

TEST_P(Ready, AnExpressionAndItsTotalAreOneKernel) {
  const std::vector<int> a = numbers(30'001, 1), b = numbers(30'001, 2);
  std::int64_t expected = 0;
  for (std::size_t i = 0; i < a.size(); ++i) expected += std::abs(a[i] % 1000 * 3 + 1 - b[i] / 7);
  const Vector<int> x(a), y(b);
  const auto program = [&] {
    EXPECT_EQ(ops::sum(abs(affine(x % 1000, 3, 1) - y / 7)).value(), expected);
  };
  program();
  EXPECT_LT(cost_of(program).bytes, a.size());
}

TEST_P(Ready, TotalsOfRowsAndColumns) {
  const std::size_t rows = 37, columns = 301;
  const auto cell = [](std::size_t r, std::size_t c) { return static_cast<int>(r * c * 31 % 251); };
  Matrix<uchar> m(rows, columns);
  std::vector<std::uint64_t> sums(rows);
  std::vector<Index> places(columns);
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t c = 0; c < columns; ++c) {
      sums[r] += m(r, c) = cell(r, c);
      if (cell(r, c) > cell(places[c], c)) places[c] = static_cast<Index>(r);
    }
  }
  EXPECT_TRUE(holds(ops::sum.rows(m), sums));
  EXPECT_TRUE(holds(argmax.columns(m), places));
}

TEST_P(Ready, ExtremesPropagateNaNs) {
  std::vector<float> a = tabulate<float>(20'000, [](std::size_t i) { return i * 37 % 1001; });
  a[7000] = a[15'000] = -1;
  Vector<float> x(a);
  EXPECT_EQ(min(x).value(), -1);
  EXPECT_EQ(argmin(x).value(), 7000);
  x[12'345] = x[19'000] = NAN;
  EXPECT_TRUE(std::isnan(min(x).value()));
  EXPECT_EQ(argmin(x).value(), 12'345);
}

TEST_P(Ready, VarianceIsAccurateFarFromZero) {
  const Vector<float> x(tabulate<float>(100'000, [](std::size_t i) { return 8'000'000 + i % 4; }));
  EXPECT_NEAR(variance(x).value(), 1.25, 1e-4);
}

TEST_P(Ready, QuotientsAndRootsThatFloatsCanHoldAreExact) {
  const auto whole = tabulate<float>(4000, [](std::size_t i) { return i + 1; });
  const Vector<float> x(whole);
  EXPECT_TRUE(holds(sqrt(x * x) * 3001 / 3001, whole));
}

using ReadyCalls = OnFirstSetup;

TEST_F(ReadyCalls, TakeViewsScalarsAndPositions) {
  const Matrix<float> m{{1, 3}, {2, 8}};
  EXPECT_TRUE(holds(m / per_row(ops::sum.rows(m)), {0.25f, 0.75f, 0.2f, 0.8f}));
  EXPECT_TRUE(holds(mean(m) - transposed(m), {2.5f, 1.5f, 0.5f, -4.5f}));
  EXPECT_TRUE(holds(variance.columns(m), {0.25f, 6.25f}));
  EXPECT_TRUE(holds(dot.rows(m, m), {10, 68}));
  EXPECT_TRUE(holds(where(indices(3) > 0, 1 << indices(3), -1), {-1, 2, 4}));
  EXPECT_EQ(argmax(m).value(), 3);
  EXPECT_TRUE(floor(log2(max(m))) < 3.5);
}

TEST_F(ReadyCalls, CompareIntegersByValue) {
  const Vector<std::uint64_t> large{0, UINT64_MAX};
  EXPECT_TRUE(all(large > -1));
  EXPECT_FALSE(any(equal(Vector<int>{-1, -1}, large)));
  EXPECT_TRUE(all(Vector<int>{-1} < Vector<std::uint32_t>{1} && !Vector<float>{0}));
}

TEST_F(ReadyCalls, SmallIntegersAddUpIn64Bits) {
  const Vector<short> x(100'000, -30'000);
  EXPECT_EQ(dot(x, x).value(), 90'000'000'000'000);
  EXPECT_EQ(ops::sum(x < 0).value(), 100'000);
}

TEST_F(ReadyCalls, ReadHalves) {
  const Vector<Half> x{Half(0.5), Half(-2)};
  EXPECT_TRUE(holds(x * 2, {1.0f, -4.0f}));
  EXPECT_EQ(ops::sum(strided(x, 1, 2, -1)).value(), -1.5f);
  const Vector<Half> back = cast<Half>(x + 1);
  EXPECT_EQ(back[0], 1.5f);
}

TEST_F(ReadyCalls, UpdateContainersSlicesAndBlocks) {
  Vector<uchar> x{1, 2, 250};
  x += 10;
  x.slice(0, 2) *= 2.5;
  EXPECT_TRUE(holds(x, {27, 30, 4}));
  Matrix<int> m{{1, 2}, {3, 4}};
  block(m, 0, 1, 2, 1) -= block(m, 0, 0, 2, 1);
  EXPECT_TRUE(holds(m, {1, 1, 3, 1}));
}

TEST_F(ReadyCalls, ReportMistakes) {
  const Vector<int> x{1, 0}, none;
  EXPECT_TRUE(throws<IndexError>([&] { (7 / x).read(); }, {"divided by zero"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x + none; }, {"differ in size"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { argmin(none); }, {"empty"}));
  EXPECT_EQ(ops::sum(none).value(), 0);
  EXPECT_TRUE(std::isnan(mean(none).value()));
  EXPECT_TRUE(all(none));
}

}  // namespace
}  // namespace ossicle::test
