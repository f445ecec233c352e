// What C leaves undefined in arithmetic, in variables and at the end of a function.

#include "checks/checks.hpp"

namespace ossicle::test {
namespace {

int wrapped(std::int64_t value) { return static_cast<int>(static_cast<std::uint32_t>(value)); }

class CheckedArithmetic : public OnFirstSetup {};

TEST_F(CheckedArithmetic, WrapsAlikeFusedOrNot) {
  const Map<int(int)> twice{"int func(int v) { return v * 2; }"};
  const Map<int(int)> halve{"int func(int v) { return v / 2; }"};
  const Vector<int> y{2'000'000'000, -2'000'000'000, 5};
  const std::vector expected{wrapped(4'000'000'000) / 2, wrapped(-4'000'000'000) / 2, 5};
  EXPECT_TRUE(holds(halve(twice(y)), expected));
  const Vector<int> stored = twice(y);
  stored.read();
  EXPECT_TRUE(holds(halve(stored), expected));

  const Map<int(Index)> hash{"int func(Index i) { return (int)i * 1103515245; }"};
  const Histogram<int> digits{"int func(int h) { return h % 10; }"};
  std::vector<std::uint64_t> counts(10);
  for (std::int64_t i = 0; i < 1000; ++i) {
    if (const int digit = wrapped(i * 1103515245) % 10; digit >= 0) ++counts[digit];
  }
  EXPECT_TRUE(holds(digits(hash(indices(1000)), 10), counts));
}

TEST_F(CheckedArithmetic, WrapsInEveryOperator) {
  const Map<int(int)> overflows{R"(int func(int v) {
    int a = v, b = v, c = v, d = v, low = ~v;
    const long wide = (long)v << 32;
    a += v - 2 * (v / 2); ++b; d *= 3;
    const int before = c++;
    return (v + 1 < v) | (a < v) << 1 | (b < v) << 2 | (c < before) << 3 | (d / 3 != v) << 4 |
           (low < 0 && -low < 0) << 5 | (low - 1 > low) << 6 | (wide + wide < 0) << 7 |
           (v + v * 2 - 1 + v < 0) << 8;
  })"};
  EXPECT_EQ(overflows(Vector<int>{INT32_MAX}).get(0), 511);
  EXPECT_EQ(overflows(Vector<int>{5}).get(0), 0);
}

TEST_F(CheckedArithmetic, ReportsADivisionByZero) {
  const Zip<int(int, int)> divide{R"(int func(int a, int b, int way) {
      if (way == 2) return a / b;
      if (way == 3) return a - a % b;
      if (way == 4) { a /= b; return a; }
      if (way == 5) { int held[2] = {a}, k = 0; held[k++] /= b; return held[k - 1]; }
      if (way == 6) return ((int2)a / (int2)(1, b)).y;
      if (way == 7) { int2 v = (int2)a; v.y /= b; return v.y; }
      return (long)a / (long)b;
    })"};
  const Vector<int> a{7, -7, INT32_MIN};
  for (int way = 2; way <= 8; ++way) {
    SCOPED_TRACE(way);
    const int step = way == 3 ? 2 : 1;
    EXPECT_TRUE(holds(divide(a, Vector<int>{2, 2, -1}, way), {3 * step, -3 * step, INT32_MIN}));
    EXPECT_TRUE(misses(way, 0, 0,
                       [&] {
                         divide(a, Vector<int>{1, 0, 1}, way).read();
                       },
                       {"divided by zero"}));
  }
}

TEST_F(CheckedArithmetic, ReportsADivisionOfScalarsByZero) {
  const Vector<int> x{1, 2, 3}, zeros{0, 0};
  const Scalar<int> ratio = sum(x) / sum(zeros);
  EXPECT_TRUE(throws<IndexError>([&] { ratio.value(); }, {"divided by zero"}));
  EXPECT_TRUE(throws<IndexError>([&] { affine(x, sum(x) / 0, 0).read(); }, {"divided by zero"}));
  EXPECT_EQ((sum(x) / 2).value(), 3);
}

TEST_F(CheckedArithmetic, StartsVariablesAtZero) {
  const Map<int(int)> total{R"(int func(int v) {
    int s, a[3], (*p)[3] = &a;
    struct { float f; int n; } pair;
    int4 lanes;
    if (v > 9) s = 1;
    for (int k = 0; k < v; ++k) { s += v; a[k % 3] += 1; pair.n += 2; lanes.w += 3; }
    return s + (*p)[2] + pair.n + lanes.w;
  })"};
  EXPECT_TRUE(holds(total(Vector<int>{0, 1, 3}), {0, 6, 25}));
  EXPECT_TRUE(fails_at_line(
      2,
      [] {
        Map<int(int)>{"int func(int v) { int s; for (int k = 0; k < v; ++k)\ns += v; return s; }"};
      },
      {"uninitialized"}));
}

TEST_F(CheckedArithmetic, StartsVariablesAtZeroThatAJumpHasPassed) {
  const Map<int(int)> passed{R"(int func(int v) {
    int r = 0;
    switch (v & 1) { case 1:; int y[4]; y[v & 3] = 5; case 0: r = y[v & 3]; }
    if (v < 2) goto late;
    int z[4]; z[v & 3] = 20;
    late: return r + z[v & 3];
  })"};
  EXPECT_TRUE(holds(passed(Vector<int>{3, 0, 1, 2}), {25, 0, 5, 20}));
}

TEST_F(CheckedArithmetic, KeepsTheMeaningOfWhatItEdits) {
  const Map<int(int)> odd{R"(typedef struct { int a, b; } Pair;
    __attribute__((const, noinline)) int ratio(int a, int b) { return a / b; }
    int func(int i, global const int* t) {
      const int n = 16 / (int)2.0f;
      int a[n], x, y = 7;
      a[i] = t[1];
      global const Pair* pairs = (global const Pair*)t;
      const int4 lanes = (int4)pairs[i].b;
      return x = ratio(t[i], i), y + a[i] + lanes.w + x;
    })"};
  const Vector<int> t{10, 11, 12, 13};
  EXPECT_TRUE(holds(odd(Vector<int>{1}, t), {7 + 11 + 13 + 11}));
  EXPECT_TRUE(misses(2, 0, 0, [&] { odd(Vector<int>{0}, t).read(); }));

  const Histogram<int> classes{R"(constant int edges[3] = {12, 14, 16};
    int func(int v) { int k = 0; while (v >= edges[k]) ++k; return k; })"};
  EXPECT_TRUE(holds(classes(t, 3), {2, 2, 0}));
  EXPECT_TRUE(misses(2, 3, 3, [&] { classes(Vector<int>{16}, 3).read(); }));
}

TEST_F(CheckedArithmetic, ReportsTheEndOfAFunctionOnlyWhenItIsReached) {
  const Map<int(int)> sign{"int func(int v) {\nif (v < 0) return -1;\nif (v > 0) return 1;\n}"};
  EXPECT_TRUE(holds(sign(Vector<int>{-4, 9}), {-1, 1}));
  EXPECT_TRUE(misses(4, 0, 0, [&] { sign(Vector<int>{-4, 0}).read(); }, {"`func`", "its end"}));
}

}  // namespace
}  // namespace ossicle::test
