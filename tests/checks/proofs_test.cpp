// Checks that are left out, and the near misses of each proof, which must keep theirs.

#include <ossicle/detail/rehearsal.hpp>

#include "checks/checks.hpp"

namespace ossicle::test {
namespace {

class CheckedProofs : public OnFirstSetup {};

TEST_F(CheckedProofs, LeaveOutChecksOfArrays) {
  const auto is_checked = [](const Source& source) {
    const detail::Rehearsal rehearsal;
    Map<int(int)>{source}(Vector<int>{1}).read();
    return rehearsal.kernels.at(0).text.find("osc_check_state") != std::string::npos;
  };
  const std::string table = "constant int t[8] = {1, 2, 3, 4, 5, 6, 7, 8}; ";
  for (const char* source :
       {"int func(int v) { return t[v & 7] + t[(uint)v % 8] + t[clamp(v, 0, 7)] + v / 3; }",
        "int func(int v) { for (int k = 0; k < 4; ++k) v += t[2 * k + (v & 1)]; return v; }",
        "void add(int* to, int k) { *to += t[k]; } int func(int v) { add(&v, 7); return v; }"}) {
    EXPECT_FALSE(is_checked(table + source)) << source;
  }
  const std::string open = table + "int func(int v) { return t[v % 8]; }";
  EXPECT_TRUE(is_checked(open));
  EXPECT_FALSE(is_checked(Source{open}.unchecked()));
}

TEST_F(CheckedProofs, NeedAContainerThatIsLongEnough) {
  const Map<int(Index)> next{"int func(Index i, int_vector_t v) { return get(v, i + 1); }"};
  const Map<int(Index)> pairs{
      "int func(Index i, global const int* t) { return ((global const int2*)t)[i].y; }"};
  const Map<int(int)> masked{"int func(int k, global const int* t) { return t[k & 3]; }"};
  const Vector<int> t{10, 11, 12, 13};
  EXPECT_TRUE(holds(next(indices(3), t), {11, 12, 13}));
  EXPECT_TRUE(misses(1, 4, 4, [&] { next(indices(4), t).read(); }));
  EXPECT_TRUE(misses(1, 4, 4, [&] { next(Vector<Index>{3}, t).read(); }));
  EXPECT_TRUE(misses(1, -1, 4, [&] { next(Vector<Index>{-2}, t).read(); }));
  EXPECT_TRUE(holds(pairs(indices(2), t), {11, 13}));
  EXPECT_TRUE(misses(1, 2, 2, [&] { pairs(indices(3), t).read(); }));
  EXPECT_TRUE(holds(masked(Vector<int>{7}, t), {13}));
  EXPECT_TRUE(holds(masked(Vector<int>{6}, t.slice(0, 3)), {12}));
  EXPECT_TRUE(misses(1, 3, 3, [&] { masked(Vector<int>{7}, t.slice(0, 3)).read(); }));

  const Context two = first_device(2);
  const Context::Scope use(two);
  Vector<int> split = t;
  split.distribute(Distribution::block());
  EXPECT_TRUE(throws<IndexError>([&] { next(indices(3), split).read(); }, {"2 elements"}));
}

TEST_F(CheckedProofs, TakeEachAxisAndEachTestForWhatItIs) {
  const Map<int(IndexPoint)> read{
      R"(int func(IndexPoint p, int way, int_matrix_t m) { const int x = p.x;
      if (way == 2) return p.x > 0 && p.y + 1 < m.rows ? get(m, p.y + 1, x - 1) : 0;
      if (way == 3) return x >= 0 ? get(m, p.y, x - 1) : 0;
      if (way == 4) return x < m.columns ? get(m, p.y, x + 1) : 0;
      if (way == 5) return p.y + 1 <= m.rows ? get(m, p.y + 1, x) : 0;
      if (way == 6) return x > 0 || p.y == 0 ? get(m, p.y, x - 1) : 0;
      if (way == 7) return x > 0 ? 0 : get(m, p.y, x - 1);
      if (way == 8) return p.y + 1 < m.columns ? get(m, p.y + 1, x) : 0;
      if (way == 9) return (uint)(x - 1) > 0 ? get(m, p.y, x - 1) : 0;
      if (way == 10) { int s = 0; for (int k = 0; k <= m.rows; ++k) s += get(m, k, x); return s; }
      if (way == 11) { int k = x; if (k < 1) return 0; k -= 2; return get(m, p.y, k); }
      if (way == 12) { if (x == 9) { if (x < 1) return 0; } return get(m, p.y, x - 1); }
      if (way == 13) { for (int k = 0, j = k; k < 2; ++k) if (k > 0) return get(m, j - 1, 0); }
      return 0;
    })"};
  const Matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  EXPECT_TRUE(holds(read(indices(2, 3), 2, m), {0, 4, 5, 0, 0, 0}));
  for (int way = 3; way <= 13; ++way) {
    EXPECT_TRUE(throws<IndexError>([&] { read(indices(2, 3), way, m).read(); },
                                   {":" + std::to_string(way) + ":"}));
  }

  const Map<int(IndexPoint)> turn{
      "int func(IndexPoint p, int_matrix_t m) { return get(m, p.x, p.y); }"};
  EXPECT_TRUE(holds(turn(indices(3, 2), m), {1, 4, 2, 5, 3, 6}));
  EXPECT_TRUE(misses(1, 2, 2, [&] { turn(indices(2, 3), m).read(); }, {"row"}));
}

TEST_F(CheckedProofs, CheckALoopsIndicesAheadOnlyIfItUsesThemAll) {
  const Map<int(int)> total{
      R"(int func(int n, int way, int from, global const int* t, int_matrix_t m) { int s = 0;
      if (way == 2) for (int k = 0; k < n; ++k) s += t[from + k];
      if (way == 3) for (long k = 1; k <= n; ++k) s += t[k - 1 + from];
      if (way == 4) { global const int* p = t + 2; for (int k = from; k < n + from; k++) s += p[k - 2]; }
      if (way == 5) for (int k = 0; k < n; ++k) s += get(m, 0, k + from);
      if (way == 6) for (int k = 0; k < n; ++k) { const int j = from + k; s += t[j]; }
      if (way == 7) for (int k = 0; k < n; ++k) s += k < 3 ? t[k] : 0;
      if (way == 8) for (int k = 0; k < n; ++k) { if (k > 2) continue; s += t[k]; }
      if (way == 9) for (int k = 0; k < n; ++k) { s += t[k]; if (k == 2) return s; }
      if (way == 10) for (int k = 0, back = 0; k < n; ++k) { s += t[k - back] * (k < 3); back += k > 1; }
      if (way == 11) for (int k = 0; k < n; ++k) s += t[(k + 3) - k - 1] * (k < 2) + (k == 2) * 9;
      return s;
    })"};
  const Vector<int> t{10, 11, 12};
  const Matrix<int> m{{10, 11, 12}, {0, 0, 0}};
  const auto run = [&](int n, int way, int from) {
    return total(Vector<int>{n}, way, from, t, m).get(0);
  };
  for (int way = 2; way <= 6; ++way) {
    SCOPED_TRACE(way);
    EXPECT_EQ(run(3, way, 0), 33);
    EXPECT_EQ(run(2, way, 1), 23);
    EXPECT_EQ(run(0, way, 99), 0);
    EXPECT_TRUE(misses(way, 3, 3, [&] { run(3, way, 1); }));
    EXPECT_TRUE(misses(way, -1, 3, [&] { run(3, way, -1); }));
    EXPECT_TRUE(misses(way, 99, 3, [&] { run(1, way, 99); }));
  }
  for (int way = 7; way <= 11; ++way) EXPECT_EQ(run(9, way, 0), 33) << way;

  const Stencil<int(int)> box{R"(int func(int_window w, int from, int to) {
    int s = 0; for (int d = from; d <= to; ++d) s += at(w, d); return s; })",
                              {.reach = 1}};
  EXPECT_TRUE(holds(box(t, -1, 1), {31, 33, 35}));
  EXPECT_TRUE(misses(2, 2, 1, [&] { box(t, -1, 5).read(); }));
  EXPECT_TRUE(misses(2, -2, 1, [&] { box(t, -2, 1).read(); }));
}

// A premise counts only with all others about its container, so each has a function of its own.
TEST_F(CheckedProofs, DoNotTrustATestThatIsOffByOne) {
  const Vector<int> t{10, 11, 12};
  for (const std::string body :
       {"return i >= 0 ? get(v, i - 1) : 0;", "return i < v.size ? get(v, i + 1) : 0;",
        "if (i + 1 > v.size) return 0; return get(v, i + 1);",
        "return i > 0 || i < 2 ? get(v, i - 1) : 0;",
        "return (uint)(i - 1) > 0 ? get(v, i - 1) : 0;",
        "return (char)(i + 255) > 0 ? 0 : get(v, i - 1);"}) {
    const Map<int(Index)> read{"int func(Index i, int_vector_t v) { " + body + " }"};
    EXPECT_TRUE(throws<IndexError>([&] { read(indices(3), t).read(); })) << body;
  }
}

}  // namespace
}  // namespace ossicle::test
