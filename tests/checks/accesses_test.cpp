// The ways in which a function can reach memory. Each source holds several, one a line, and its
// argument `way` picks one, so that they share a build.

#include "checks/checks.hpp"

namespace ossicle::test {
namespace {

class CheckedAccesses : public OnFirstSetup {
 protected:
  template <class... Extras>
  static int run(const Map<int(int)>& map, int index, int way, Extras&&... extras) {
    return map(Vector<int>{index}, way, std::forward<Extras>(extras)...).get(0);
  }

  const Vector<int> t{10, 11, 12};
  const Vector<int> u{20, 21, 22, 23, 24};
};

TEST_F(CheckedAccesses, FollowPointersToTheirContainer) {
  const Map<int(int)> read{
      R"(typedef global const int* Table; typedef struct { int n; Table p; } Held;
    int load(Table p, long i) { return p[i]; }
    Table second(Table a, Table b) { return b; }
    int func(int i, int way, Table t, Table u) {
      if (way == 5) return t[i];
      if (way == 6) return *(t + i);
      if (way == 7) return i[t];
      if (way == 8) { Table p = t + 2; p -= 1; return p[(long)i - 1]; }
      if (way == 9) return (i == 99 ? u : t)[i];
      if (way == 10) return second(u, t)[i];
      if (way == 11) { Table p = u; for (int k = 0; k < way; ++k) p = k < 5 ? u : t; return p[i]; }
      if (way == 12) { Held h = {1, t}, g; g = h; return g.p[i]; }
      if (way == 13) { Table p = &t[i]; return *p++; }
      if (way == 14) return as_int(((global const float*)t)[i]);
      return load(u, 4) - 24 + load(t, i);
    })"};
  for (int way = 5; way <= 15; ++way) {
    SCOPED_TRACE(way);
    EXPECT_EQ(run(read, 0, way, t, u), 10);
    EXPECT_EQ(run(read, 2, way, t, u), 12);
    for (const int bad : {3, -1, INT32_MAX, INT32_MIN})
      EXPECT_TRUE(misses(way < 15 ? way : 2, bad, 3, [&] { run(read, bad, way, t, u); }));
  }
}

TEST_F(CheckedAccesses, CoverArraysOfEveryKind) {
  const Map<int(int)> read{R"(constant int table[3] = {10, 11, 12};
    typedef struct { int a[3]; int after; } Three;
    int func(int i, int way, constant int* c) {
      if (way == 4) { int a[3] = {10, 11, 12}; return a[i]; }
      if (way == 5) return table[i];
      if (way == 6) return c[i];
      if (way == 7) { Three s = {{10, 11, 12}, 13}; return s.a[i]; }
      if (way == 8) { int a[2][3] = {{10, 11, 12}, {13, 14, 15}}; return a[0][i]; }
      if (way == 9) { int a[3] = {10, 11, 12}, *p = a + 1; return p[i - 1]; }
      if (way == 10) { int a[3]; a[i] = 10 + i; return a[0] + a[1] + a[2]; }
      if (way == 11) { int3 v = (int3)(10, 11, 12); return v[i]; }
      constant int* p = table; return *(p + i);
    })"};
  for (int way = 4; way <= 12; ++way) {
    SCOPED_TRACE(way);
    EXPECT_EQ(run(read, 2, way, t), 12);
    for (const int bad : {3, -1, 1 << 30})
      EXPECT_TRUE(misses(way, bad, 3, [&] { run(read, bad, way, t); }));
  }
}

TEST_F(CheckedAccesses, NameTheAxisOfAView) {
  const Map<int(int)> read{
      R"(int func(int i, int way, int_vector_t v, int_matrix_t m, int_volume_t g) {
      if (way == 2) return get(v, i);
      if (way == 3) return get(m, i, 0);
      if (way == 4) return get(m, 0, i);
      if (way == 5) return get(g, i, 0, 0);
      return m.data[i];
    })"};
  const Matrix<int> m(2, 4, 7);
  const Volume<int> g(5, 1, 1, 8);
  const auto at = [&](int i, int way) { return [&, i, way] { run(read, i, way, t, m, g); }; };
  EXPECT_TRUE(misses(2, 10, 3, at(10, 2), {"Map \"func\"", "index 10", "`v`", "3 elements"}));
  EXPECT_TRUE(misses(3, 2, 2, at(2, 3), {"row 2", "`m`", "2 rows"}));
  EXPECT_TRUE(misses(4, 4, 4, at(4, 4), {"column 4"}));
  EXPECT_TRUE(misses(5, -1, 5, at(-1, 5), {"plane -1"}));
  EXPECT_TRUE(misses(6, 8, 8, at(8, 6), {"`m.data`"}));
  EXPECT_EQ(run(read, 7, 6, t, m, g), 7);
  EXPECT_EQ(run(read, 4, 5, t, m, g), 8);
}

TEST_F(CheckedAccesses, WriteNothingBeyondASlice) {
  const Map<int(int)> write{R"(int func(int i, int way, int_vector_t v) { global int* p = v.data;
      if (way == 2) set(v, i, 1);
      if (way == 3) p[i] = 1;
      if (way == 4) p[i] += 1;
      if (way == 5) atomic_inc(p + i);
      if (way == 6) atomic_xchg(&p[i], 1);
      if (way == 7) vstore2((int2)(0, 1), 0, p + i - 1);
      if (way == 8) ++*(p + i);
      return 0;
    })"};
  for (int way = 2; way <= 8; ++way) {
    SCOPED_TRACE(way);
    Vector<int> all(9, 0);
    auto middle = all.slice(3, 3);
    run(write, 2, way, out(middle));
    EXPECT_TRUE(holds(all, {0, 0, 0, 0, 0, 1, 0, 0, 0}));
    EXPECT_TRUE(misses(way, 3, 3, [&] { run(write, 3, way, out(middle)); }));
    EXPECT_TRUE(misses(way, 3, 3, [&] { all.get(4); }));
    EXPECT_EQ(all.get(6), 0);
    Vector<int> none;
    EXPECT_TRUE(throws<IndexError>([&] { run(write, 1, way, out(none)); }, {"0 elements"}));
  }
}

TEST_F(CheckedAccesses, CountAllLanesOfWideOnes) {
  const Map<int(int)> read{R"(int func(int i, int way, global const int* u) {
      if (way == 2) return vload2(i, u).y;
      if (way == 3) return vload4(0, u + i).w;
      if (way == 4) return ((global const int2*)u)[i].y;
      float whole[2]; fract(23.5f, whole + i); return whole[1];
    })"};
  for (int way = 2; way <= 5; ++way) EXPECT_EQ(run(read, 1, way, u), way == 3 ? 24 : 23) << way;
  EXPECT_TRUE(misses(2, 5, 5, [&] { run(read, 2, 2, u); }));
  EXPECT_TRUE(misses(3, 5, 5, [&] { run(read, 2, 3, u); }));
  EXPECT_TRUE(misses(4, 2, 2, [&] { run(read, 2, 4, u); }));
  EXPECT_TRUE(misses(5, 2, 2, [&] { run(read, 2, 5, u); }));
}

TEST_F(CheckedAccesses, LookForAPointerOfUnknownOriginInAllContainers) {
  const Map<int(int)> read{R"(int func(int i, int way, global const int* t, global const int* u) {
      global const int* both[2] = {t, u};
      if (way < 2) return both[way][i];
      if (way == 2) return *(global const int*)((size_t)u + 4 * (long)i);
      int own[2] = {30, 31}, *held[1] = {own};
      return held[0][i];
    })"};
  EXPECT_EQ(run(read, 2, 0, t, u), 12);
  EXPECT_EQ(run(read, 4, 1, t, u), 24);
  EXPECT_EQ(run(read, 4, 2, t, u), 24);
  EXPECT_EQ(run(read, 1, 3, t, u), 31);
  EXPECT_TRUE(misses(3, 3, 3, [&] { run(read, 3, 0, t, u); }));
  EXPECT_TRUE(misses(3, 5, 5, [&] { run(read, 5, 1, t, u); }));
  EXPECT_TRUE(throws<IndexError>([&] { run(read, 1 << 28, 2, t, u); }, {"all containers"}));
  EXPECT_TRUE(misses(6, 999, 2, [&] { run(read, 999, 3, t, u); }));
}

TEST_F(CheckedAccesses, RefuseAnIndexWhoseAddressComesRound) {
  const Map<int(std::int64_t)> read{"int func(long i, global const int* t) { return (t + 1)[i]; }"};
  EXPECT_TRUE(holds(read(Vector<std::int64_t>{-1, 1}, t), {10, 12}));
  for (const std::int64_t bad : {std::int64_t{1} << 62, INT64_MIN})
    EXPECT_TRUE(throws<IndexError>([&] { read(Vector{bad}, t).read(); }));
}

TEST_F(CheckedAccesses, EndLoopsThatWaitForAValue) {
  const Map<int(int)> search{R"(int func(int wanted, int way, global const int* t) { int k = 0;
      if (way == 2) while (t[k] != wanted) ++k;
      if (way == 3) for (;; ++k) if (t[k] == wanted) break;
      if (way == 4) do ++k; while (t[k] != wanted);
      if (way == 5) { again: if (t[k] != wanted) { ++k; goto again; } }
      return k;
    })"};
  const Map<std::int64_t(std::int64_t)> total{R"(long func(long n, global const int* t) {
      long sum = 0; for (long k = 0; k < n; ++k) sum += t[k]; return sum;
    })"};
  for (int way = 2; way <= 5; ++way) {
    EXPECT_EQ(run(search, 12, way, t), 2);
    EXPECT_TRUE(misses(way, 3, 3, [&] { run(search, 99, way, t); }));
  }
  const Vector<int> ones(10'000, 1);
  const std::vector<std::int64_t> counts{-5, 0, 1, 4095, 4096, 4097, 10'000};
  EXPECT_TRUE(holds(total(Vector(counts), ones), {0, 0, 1, 4095, 4096, 4097, 10'000}));
  EXPECT_TRUE(misses(2, 3, 3, [&] { total(Vector<std::int64_t>{INT64_MAX}, t).read(); }));
}

TEST_F(CheckedAccesses, KeepAFloatThatDoesNotFitWithinATable) {
  const Map<int(float)> read{R"(int func(float v) {
    int table[256];
    for (int k = 0; k < 256; ++k) table[k] = k + 1;
    return table[(uchar)v] + table[convert_uchar(v)];
  })"};
  EXPECT_TRUE(holds(read(Vector<float>{5, 1'000'005, -251}), {12, 140, 12}));
}

TEST_F(CheckedAccesses, AreRefusedAtConstructionIfConstant) {
  EXPECT_TRUE(
      fails_at_line(2, [] { Map<int(int)>{"int func(int v) { int a[3] = {v};\nreturn a[3]; }"}; }));
}

}  // namespace
}  // namespace ossicle::test
