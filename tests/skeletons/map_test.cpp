#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(MapTest);

TEST_P(MapTest, AppliesItsFunctionToEveryElement) {
  for (const std::size_t size : awkward_sizes()) {
    const std::vector<int> data = numbers(size);
    const Vector<int> x(data);
    static_assert(std::is_same_v<decltype(affine(x, 3, 1)), Vector<int>>);
    EXPECT_TRUE(holds(affine(x, 3, 1), host::affine(data, 3, 1)));
    EXPECT_TRUE(holds(x, data));
  }
}

TEST_P(MapTest, ResizesALeadingOutAndReturnsIt) {
  Vector<int> target(40, 9);
  for (const std::size_t size : {1000, 7, 0, 33}) {
    const std::vector<int> data = numbers(size);
    EXPECT_EQ(&affine(out(target), Vector<int>(data), 2, 5), &target);
    EXPECT_TRUE(holds(target, host::affine(data, 2, 5)));
  }
}

TEST_P(MapTest, WorksInPlace) {
  for (const std::size_t size : awkward_sizes()) {
    Vector<int> x(numbers(size));
    affine(out(x), x, 3, 1);
    EXPECT_TRUE(holds(x, host::affine(numbers(size), 3, 1)));
  }
}

TEST_P(MapTest, WidensBytesFromPartsThatStartAnywhere) {
  const Map<float(uchar)> half{"float func(uchar v) { return v * 0.5f; }"};
  const std::vector<uchar> bytes = tabulate<uchar>(1001, [](std::size_t i) { return i * 7 % 251; });
  Vector<uchar> x(bytes);
  for (const Distribution& distribution : distributions()) {
    x.distribute(distribution);
    EXPECT_TRUE(
        holds(half(x), tabulate<float>(1001, [&](std::size_t i) { return bytes[i] * 0.5; })))
        << describe(distribution);
  }
}

TEST_P(MapTest, CountsIndicesOverAllDevices) {
  for (const std::size_t size : awkward_sizes()) {
    EXPECT_TRUE(holds(position(indices(size), 3), host::position(size, 3)));
  }
  for (const Distribution& distribution : distributions()) {
    const Vector<int> result = position(indices(1001).distribute(distribution), 3);
    EXPECT_TRUE(result.distribution() == distribution) << describe(distribution);
    EXPECT_TRUE(holds(result, host::position(1001, 3))) << describe(distribution);
  }
}

TEST_P(MapTest, GivesColumnRowAndPlane) {
  const Map<IndexPoint(IndexPoint)> where{"IndexPoint func(IndexPoint p) { return p; }"};
  const auto points = [](Index planes, Index rows, Index columns) {
    std::vector<IndexPoint> all;
    all.reserve(planes * rows * columns);
    for (Index i = 0; i < planes * rows * columns; ++i) {
      all.push_back({i % columns, i / columns % rows, i / columns / rows});
    }
    return all;
  };
  for (const auto& [planes, rows, columns] : std::initializer_list<std::array<std::size_t, 3>>{
           {1, 1, 1}, {2, 2, 1031}, {4, 1031, 1}, {5, 37, 3}, {7, 1, 64}, {3, 0, 4}, {3, 4, 0}}) {
    const Matrix<IndexPoint> m = where(indices(rows, columns));
    const Volume<IndexPoint> g = where(indices(planes, rows, columns));
    EXPECT_TRUE(m.rows() == rows && m.columns() == columns);
    EXPECT_TRUE(g.planes() == planes && g.rows() == rows && g.columns() == columns);
    const auto z = static_cast<Index>(planes);
    const auto y = static_cast<Index>(rows);
    const auto x = static_cast<Index>(columns);
    EXPECT_TRUE(holds(m, points(1, y, x)));
    EXPECT_TRUE(holds(g, points(z, y, x)));
  }
}

TEST_P(MapTest, RunsAFunctionWithoutAResultOnceAnElement) {
  for (const std::size_t size : awkward_sizes()) {
    const std::vector<int> data = numbers(size);
    Vector<int> bins(numbers(13));
    static_assert(std::is_void_v<decltype(tally(Vector<int>(), out(bins), 13))>);
    tally(Vector<int>(data), out(bins), 13);
    EXPECT_TRUE(holds(bins, host::tally(data, numbers(13)))) << size;
  }
}

TEST_P(MapTest, ScattersFromIndices) {
  const Map<void(Index)> mark{"void func(Index i, __global int* flags) { flags[2 * i] = i; }"};
  Vector<int> flags(2002, -1);
  mark(indices(1001), out(flags));
  EXPECT_TRUE(holds(flags, tabulate<int>(2002, [](std::size_t i) {
                      return i % 2 == 0 ? static_cast<int>(i / 2) : -1;
                    })));
}

TEST_P(MapTest, OutlivesItsSkeleton) {
  const std::vector<int> data = numbers(100);
  const Vector<int> result = Map<int(int)>(affine.source())(Vector<int>(data), 2, 1);
  EXPECT_TRUE(holds(result, host::affine(data, 2, 1)));
}

}  // namespace
}  // namespace ossicle::test
