// Skeletons on Matrices that do not fit, against the same calls on a device that has room.

#include <ossicle/rearrange.hpp>
#include <ossicle/views.hpp>

#include "streaming/streaming.hpp"
#include "support/stencils.hpp"

namespace ossicle::test {
namespace {

class StreamedGrids : public OnSmallDevices {
 protected:
  static Matrix<int> matrix(std::size_t rows, std::size_t columns) {
    return {rows, columns, numbers(rows * columns, rows)};
  }

  template <class Program>
  testing::AssertionResult agrees(const Program& program) const {
    std::vector<int> expected;
    {
      const Context::Scope roomy{context};
      const auto result = program();
      expected.assign(result.begin(), result.end());
    }
    return holds(program(), expected);
  }

  const Matrix<int> m = matrix(2001, 299);
};
INSTANTIATE_TEST_SUITE_P(, StreamedGrids, testing::ValuesIn(device_setups()), setup_name);

TEST_P(StreamedGrids, RowsAndColumns) {
  EXPECT_TRUE(agrees([&] { return compose.rows(m); }));
  EXPECT_TRUE(agrees([&] { return compose.columns(m); }));
  EXPECT_TRUE(agrees([&] { return composing.inclusive_rows(m); }));
  EXPECT_TRUE(agrees([&] { return Sort<int>().rows(m); }));
  EXPECT_TRUE(agrees([&] { return Sort<int>().top_rows(m, 3); }));
  expect_trips(1.01, 1.01,
               [&] { EXPECT_TRUE(agrees([&] { return subtract(m, per_row(sum.rows(m))); })); });
}

TEST_P(StreamedGrids, ViewsAndTransposes) {
  const Matrix<int> wide = matrix(2, 300'000);
  const Vector<int> row(numbers(wide.columns()));
  EXPECT_TRUE(agrees([&] { return transpose(affine(m, 2, 1)); }));
  EXPECT_TRUE(agrees([&] { return affine(transposed(m), 2, 1); }));
  EXPECT_TRUE(agrees([&] { return affine(block(m, 3, 5, 1900, 200), 2, 1); }));
  EXPECT_TRUE(agrees([&] { return affine(strided(x, size - 1, size / 9, -9), 2, 1); }));
  EXPECT_TRUE(agrees([&] { return subtract(wide, per_column(row)); }));
  EXPECT_TRUE(agrees([&] {
    Matrix<int> target = m;
    affine(out(block(target, 1, 2, 1900, 200)), block(m, 3, 5, 1900, 200), 2, 1);
    return target;
  }));
}

TEST_P(StreamedGrids, AllPairsOfEitherLargeInput) {
  const AllPairs<int(int, int)> pairs{compose, subtract};
  const Matrix<int> tall = matrix(60'001, 3), few = matrix(3, 11), flat = matrix(70, 2001);
  EXPECT_TRUE(agrees([&] { return pairs(tall, few); }));
  EXPECT_TRUE(agrees([&] { return pairs(flat, m); }));
  EXPECT_TRUE(agrees([&] { return compose.rows(pairs(tall, few)); }));
  EXPECT_TRUE(agrees([&] { return compose.columns(pairs(tall, few)); }));
}

TEST_P(StreamedGrids, ACallThatFitsOnlyWithoutItsScratchIsStreamed) {
  // The kernel reads a packed copy of `tall`.
  const AllPairs<int(int, int)> pairs{compose, subtract};
  const Matrix<int> tall = matrix(30'001 * device_count(), 3), few = matrix(3, 11);
  EXPECT_TRUE(agrees([&] { return compose.columns(pairs(tall, few)); }));
}

TEST_P(StreamedGrids, StencilsAtEveryBorder) {
  for (const Border border : borders) {
    const Box box(2, {1, 0, 2, 1}, border);
    EXPECT_TRUE(box.calls({100, 3001}));
    EXPECT_TRUE(box.iterates({50, 5001}, 41));
  }
  EXPECT_TRUE(Box(1, {0, 3}, Border::wrap).iterates({300'001}, 30));
  EXPECT_TRUE(Box(3, {1, 1, 0, 1, 1, 0}, Border::mirror).iterates({9, 10, 3001}, 25));
}

TEST_P(StreamedGrids, StencilsWithFusedCalls) {
  for (const Border border : {Border::clamp, Border::wrap}) {
    const Box box(2, {1, 0, 2, 1}, border);
    const Stencil<int(int)>& step = box.stencil();
    EXPECT_TRUE(agrees([&] { return subtract(step(step(affine(m, 2, 1))), m); }));
    EXPECT_TRUE(agrees([&] { return Vector<int>{compose(step(m)).value()}; }));
  }
}

TEST_P(StreamedGrids, ManyStepsTakeFewTrips) {
  const Stencil<std::tuple<int, int>(int, int, int)> wave{R"(
    typedef struct { int u, v; } Next;
    Next func(int_window u, int_window v, int_window speed) {
      return (Next){at(u, 0, -1) * 3 + at(v, 1, 1) * at(speed, 0, 1), at(v, 0, 0) - at(u, -1, 1)};
    })"};
  const Matrix<int> start = matrix(12'000, 20);
  const auto [up, down] = trips_of([&] {
    EXPECT_TRUE(agrees([&] {
      Matrix<int> u = start, v = affine(start, 3, 1);
      wave.iterate(std::tie(u, v), 100, start);
      return u;
    }));
  });
  if (device_count() > 1) return;
  EXPECT_LE(up, 2);
  EXPECT_LE(down, 2);
}

}  // namespace
}  // namespace ossicle::test
