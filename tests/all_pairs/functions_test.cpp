// AllPairs with other element types, and with functions that are not pure.

#include <ossicle/half.hpp>

#include "all_pairs/pairings.hpp"

struct Match {
  int cost;
  int tag;
  int count;

  bool operator==(const Match&) const = default;
};
OSSICLE_STRUCT(Match, cost, tag, count)

struct Page {
  int words[256];

  bool operator==(const Page&) const = default;
};
OSSICLE_STRUCT(Page, words)

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(AllPairsFunctions);
using AllPairsTypes = OnFirstSetup;

TEST_P(AllPairsFunctions, FloatProductsAreCloseAndRepeatBitForBit) {
  const Zip<float(float, double)> times{"float func(float a, double b) { return a * (float)b; }"};
  const AllPairs<float(float, double)> product{float_sum, times};
  const PairExtents e{67, 300, 45};
  const Matrix<float> a(e.n, e.d, fractions(e.n * e.d, 1));
  const std::vector<float> right = fractions(e.d * e.m, 2);
  const Matrix<double> b(e.d, e.m, right.begin(), right.end());
  const std::vector<double> exact =
      fold_pairs(a, b, 0.0, [](double total, double x, double y) { return total + x * y; });
  const Matrix<float> first = product(a, b);
  ASSERT_EQ(first.size(), exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    ASSERT_NEAR(first.data()[i], exact[i], exact[i] * 1e-5) << i;
  }
  EXPECT_TRUE(holds(product(a, b), {first.begin(), first.end()}));

  const AllPairs<float(float, double)> from_zero{{float_sum.source(), -0.0F}, times};
  EXPECT_TRUE(holds(from_zero(Matrix<float>(1, 0), Matrix<double>(0, 1)), {-0.0F}));
}

TEST_P(AllPairsFunctions, StructsAndMixedTypes) {
  const Reduce<Match(Match)> best{R"(Match func(Match a, Match b) {
    return (Match){min(a.cost, b.cost), b.cost < a.cost ? b.tag : a.tag, a.count + b.count};
  })",
                                  Match{1 << 30, -1, 0}};
  const Zip<Match(uchar, Match)> shift{"Match func(uchar a, Match b) { b.cost += a; return b; }"};
  const PairExtents e{70, 21, 50};
  Random random(3);
  const Matrix<uchar> a(e.n, e.d, tabulate<uchar>(e.n * e.d, [&](auto) { return random.bits(); }));
  const Matrix<Match> b(e.d, e.m, tabulate<Match>(e.d * e.m, [&](std::size_t i) {
                          return Match{random.number() % 99, static_cast<int>(i), 1};
                        }));
  const auto step = [](Match total, uchar x, Match y) {
    const int cost = x + y.cost;
    return Match{std::min(total.cost, cost), cost < total.cost ? y.tag : total.tag,
                 total.count + 1};
  };
  EXPECT_TRUE(holds(AllPairs<Match(uchar, Match)>{best, shift}(a, b),
                    fold_pairs(a, b, Match{1 << 30, -1, 0}, step)));
}

TEST_F(AllPairsTypes, Booleans) {
  const AllPairs<bool(bool, bool)> reaches{
      Reduce<bool(bool)>{"bool func(bool a, bool b) { return a || b; }", false},
      Zip<bool(bool, bool)>{"bool func(bool a, bool b) { return a && b; }"}};
  Matrix<bool> edges(40, 40);
  for (std::size_t i = 0; i < 40; ++i) edges(i, (i * 7 + 1) % 40) = edges(i, i / 2) = true;
  const Matrix<bool> result = reaches(edges, edges);
  const auto step = [](int total, bool x, bool y) { return x && y ? 1 : total; };
  EXPECT_EQ(std::vector<int>(result.begin(), result.end()), fold_pairs(edges, edges, 0, step));
}

TEST_F(AllPairsTypes, LargeElements) {
  Page start{};
  start.words[9] = 4;
  const AllPairs<Page(Page, int)> pairs{
      Reduce<Page(Page)>{"Page func(Page a, Page b) { a.words[255] += b.words[0]; return a; }",
                         start},
      Zip<Page(Page, int)>{
          "Page func(Page a, int b) { a.words[0] = a.words[200] ^ b; return a; }"}};
  Matrix<Page> a(5, 3);
  for (std::size_t i = 0; i < a.size(); ++i) a.data()[i].words[200] = static_cast<int>(i * i);
  const Matrix<int> b = number_matrix(3, 35, 1);
  EXPECT_TRUE(holds(pairs(a, b), fold_pairs(a, b, start, [](Page total, const Page& x, int y) {
                      total.words[255] += x.words[200] ^ y;
                      return total;
                    })));
}

TEST_P(AllPairsFunctions, SideEffectsHappenOnceAPair) {
  const AllPairs<int(int, int)> counting{
      Reduce<int(int)>{
          "int func(int a, int b, __global int* folds) { atomic_inc(folds); return a + b; }", 0},
      Zip<int(int, int)>{
          "int func(int a, int b, __global int* seen) { atomic_inc(seen + a + b); return 1; }"}};
  const PairExtents e{37, 5, 41};
  const Matrix<int> a(e.n, e.d, host::position(e.n * e.d, static_cast<int>(e.m)));
  const Matrix<int> b(e.d, e.m, tabulate<int>(e.d * e.m, [&](std::size_t i) { return i % e.m; }));
  Vector<int> folds(1);
  Vector<int> seen(e.n * e.d * e.m);
  for (Vector<int>* counts : {&folds, &seen})
    counts->distribute(Distribution::copy(std::plus(), 0));
  EXPECT_TRUE(holds(counting(a, b, out(folds), out(seen)), std::vector<int>(e.n * e.m, 5)));
  EXPECT_TRUE(holds(folds, {37 * 5 * 41}));
  EXPECT_TRUE(holds(seen, std::vector<int>(seen.size(), 1)));
}

TEST_P(AllPairsFunctions, WorkItemsCountColumnsAndThePartsRows) {
  const AllPairs<int(int, int)> where{R"(int func(int_line row, int_line column) {
    return get_global_id(0) + 1000 * (get_global_id(1) + 10 * (get_global_size(1) +
           10 * get_global_size(0)));
  })"};
  constexpr int columns = 300;
  std::vector<int> expected;
  for (const std::size_t rows : parts(7)) {
    for (int i = 0; i < static_cast<int>(rows) * columns; ++i) {
      expected.push_back(i % columns +
                         1000 * (i / columns + 10 * (static_cast<int>(rows) + 10 * columns)));
    }
  }
  EXPECT_TRUE(holds(where(Matrix<int>(7, 2), Matrix<int>(2, columns)), expected));
}

TEST_P(AllPairsFunctions, ReadLinesOfHalvesAsFloats) {
  const AllPairs<float(Half, Half)> product{R"(float func(half_line row, half_line column) {
    float total = 0;
    for (long k = 0; k < row.size; ++k) total += get(row, k) * get(column, k);
    return total;
  })"};
  const Matrix<Half> a{{0.5, 2.0}, {-3.0, 4.0}};
  const Matrix<Half> b{{1.0, 8.0, 0.25}, {10.0, 0.0, -1.0}};
  EXPECT_TRUE(holds(product(a, b), {20.5F, 4.0F, -1.875F, 37.0F, -24.0F, -4.75F}));
}

}  // namespace
}  // namespace ossicle::test
