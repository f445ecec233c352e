#include "support/stencils.hpp"
#include "support/support.hpp"

namespace ossicle::test {

struct Slab {
  int values[256];
  bool operator==(const Slab&) const = default;
};
OSSICLE_STRUCT(Slab, values)

namespace {

class Stencils : public OnEverySetup {
 protected:
  /// Tiny grids, where the reach passes whole parts and the far edge, and then random ones.
  void check_any_grid(const Box& box, int rank, std::size_t cells, Random& random) const {
    for (const int side : {1, 2, 5}) {
      ASSERT_TRUE(box.calls({side, rank > 1 ? side : 1, rank > 2 ? side : 1}));
    }
    for (const Distribution& distribution : distributions()) {
      ASSERT_TRUE(box.calls(box.random_extents(random, cells), distribution));
    }
    for (std::size_t devices = 1; devices <= 4; ++devices) {
      const Context::Scope scope(first_device(devices));
      ASSERT_TRUE(box.calls(box.random_extents(random, cells)));
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, Stencils, testing::ValuesIn(device_setups()), setup_name);

using StencilCalls = OnFirstSetup;

TEST_P(Stencils, HandlesEveryBorder) {
  Random random(1);
  for (const Border border : borders) {
    const Box box(2, nine_cells, border);
    check_any_grid(box, 2, 6000, random);
    EXPECT_TRUE(box.calls({1100, 37}));
  }
}

TEST_P(Stencils, MatchesALoopForRandomReaches) {
  Random random(2);
  for (int rank = 1; rank <= 3; ++rank) check_any_grid(Box::random(rank), rank, 5000, random);
}

TEST_P(Stencils, ReachesFar) {
  Random random(3);
  check_any_grid(Box(2, {11, 7, 3, 15}, Border::mirror, 9), 2, 5000, random);
  check_any_grid(Box(2, {700, 300, 100, 900}, Border::wrap, 500), 2, 5000, random);
}

TEST_P(Stencils, TakesRunTimeOffsetsUpToTheReach) {
  const Stencil<int(int, int)> shift{
      "int func(int_window w, int own, int dy, int dz) { return at(w, (own & 3) - 2, dy, dz); }",
      {.border = Border::mirror, .reach = Reach{{2, 1}, {0, 3}, {4, 2}}}};
  const Extents extents{37, 9, 7};
  const std::vector<int> cells = numbers(extents.size()), own = numbers(extents.size(), 2);
  const Volume<int> grid(7, 9, 37, cells), offsets(7, 9, 37, own);
  for (const auto& offset : {std::pair{0, 0}, {3, -4}, {1, 2}}) {
    const auto expected = tabulate<int>(cells.size(), [&](std::size_t index) {
      const auto i = static_cast<int>(index);
      return host::cell(cells, extents, Border::mirror, i % 37 + (own[i] & 3) - 2,
                        i / 37 % 9 + offset.first, i / 37 / 9 + offset.second);
    });
    EXPECT_TRUE(holds(shift(grid, offsets, offset.first, offset.second), expected));
  }
  constexpr int most = std::numeric_limits<int>::max();
  for (const auto& offset : {std::pair{-1, 0}, {0, 3}, {most, -most - 1}}) {
    EXPECT_TRUE(throws<IndexError>(
        [&] { shift(grid, offsets, offset.first, offset.second).read(); }, {"beyond the reach"}));
  }
}

TEST_P(Stencils, TakesHalosFromSeveralDevicesAway) {
  const Stencil<int(int)> total{R"(int func(int_window w) {
    int total = 0;
    for (int x = -3; x <= 3; ++x) total += at(w, x);
    return total;
  })",
                                {.border = Border::constant}};
  const Context::Scope scope(first_device(4));
  EXPECT_TRUE(holds(total(Vector<int>{1, 2, 3, 4, 5}), {10, 15, 15, 15, 14}));
}

TEST_P(Stencils, MixesTypesWindowsPositionsAndExtras) {
  const Stencil<std::tuple<float, short>(uchar, int)> mixed{
      R"(typedef struct { float slope; short mark; } Both;
         Both func(uchar_window a, int_window b, float gain, __global const int* of_row) {
           const IndexPoint p = position(b);
           return (Both){gain * (at(a, 1, 0) - at(a, 0, -2)), at(b, -1, 1) + p.x + of_row[p.y]};
         })",
      {.border = Border::constant, .fill = {uchar{256 + Box::fill}, Box::fill}}};
  for (const Extents extents : {Extents{64, 35}, {3, 700}, {701, 2}}) {
    const int columns = extents.columns;
    const std::vector<int> a = numbers(extents.size()), b = numbers(extents.size(), 2);
    const std::vector<int> of_row = numbers(extents.rows, 3);
    const auto near = [&](const std::vector<int>& cells, std::size_t index, int dx, int dy) {
      const auto i = static_cast<int>(index);
      return host::cell(cells, extents, Border::constant, i % columns + dx, i / columns + dy);
    };
    const auto [slopes, marks] =
        mixed(Matrix<uchar>(extents.rows, columns, a.begin(), a.end()),
              Matrix<int>(extents.rows, columns, b), 0.5f, Vector<int>(of_row));
    EXPECT_TRUE(holds(slopes, tabulate<float>(a.size(), [&](std::size_t i) {
                        return 0.5 * ((near(a, i, 1, 0) & 255) - (near(a, i, 0, -2) & 255));
                      })));
    EXPECT_TRUE(holds(marks, tabulate<short>(a.size(), [&](std::size_t i) {
                        return near(b, i, -1, 1) + i % columns + of_row[i / columns];
                      })));
  }
}

TEST_P(Stencils, TakesLargeElements) {
  Slab fill{};
  fill.values[255] = 9;
  const Stencil<Slab(Slab)> carry{R"(Slab func(Slab_window w) {
    Slab result = at(w, 0, 0);
    result.values[0] = at(w, -1, 1).values[255];
    return result;
  })",
                                  {.border = Border::constant, .fill = fill}};
  std::vector<Slab> cells(7UL * 19);
  for (std::size_t i = 0; i < cells.size(); ++i)
    std::ranges::copy(numbers(256, i), cells[i].values);
  std::vector<Slab> expected = cells;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    expected[i].values[0] = i % 19 == 0 || i / 19 == 6 ? 9 : cells[i + 18].values[255];
  }
  EXPECT_TRUE(holds(carry(Matrix<Slab>(7, 19, cells)), expected));
}

TEST_P(Stencils, TakesDeferredInputsAndItsOwnResult) {
  const Box box(2, nine_cells, Border::clamp);
  const Extents extents{131, 50};
  const std::vector<int> cells = numbers(extents.size());
  Matrix<int> grid(50, 131, cells);
  const Matrix<int> twice = box.stencil()(box.stencil()(affine(grid, 3, 1)));
  grid.fill(0);
  EXPECT_TRUE(holds(twice, box.expected(extents, host::affine(cells, 3, 1), 2)));
}

TEST_P(Stencils, WorksInPlace) {
  const Box box(2, nine_cells, Border::clamp);
  Matrix<int> grid(2500, 4001, numbers(2500UL * 4001));
  const Matrix<int> apart = box.stencil()(grid);
  EXPECT_EQ(&box.stencil()(out(grid), grid), &grid);
  EXPECT_TRUE(same_elements(grid.read(), apart.read()));
}

TEST_P(Stencils, WorksInBorrowedMemoryWithAPitch) {
  const Box box(2, nine_cells, Border::clamp);
  std::vector<int> memory = numbers(20UL * 13);
  std::vector<int> expected = memory;
  Matrix<int> grid = Matrix<int>::borrow(memory.data() + 1, 20, 10, 13);
  const std::vector<int> result = box.expected({10, 20}, {grid.cbegin(), grid.cend()}, 4);
  for (std::size_t i = 0; i < result.size(); ++i) expected[1 + i / 10 * 13 + i % 10] = result[i];
  box.stencil()(out(grid), grid);
  box.stencil().iterate(grid, 3);
  EXPECT_EQ(memory, expected);
}

TEST_P(Stencils, KeepsTheShapeOfAnEmptyGrid) {
  const Box box(2, nine_cells, Border::wrap);
  Matrix<int> result(3, 3);
  box.stencil()(out(result), Matrix<int>(0, 5));
  EXPECT_EQ(std::pair(result.rows(), result.columns()),
            (std::pair<std::size_t, std::size_t>(0, 5)));
  EXPECT_TRUE(box.calls({0, 5}));
  EXPECT_TRUE(box.iterates({5, 0}, 3));
}

TEST_P(Stencils, BuildsNothingForANewSizeOrFill) {
  const auto left = [](float fill) {
    return Stencil<float(float)>{"float func(float_window w) { return at(w, -1); }",
                                 {.border = Border::constant, .fill = fill}};
  };
  left(0)(Vector<float>(fractions(7))).read();
  start_counting();
  for (const float fill : {std::nextafter(1.0f, 2.0f), -0.0f, INFINITY}) {
    for (const std::size_t size : awkward_sizes()) {
      const std::vector<float> x = fractions(size);
      ASSERT_TRUE(holds(left(fill)(Vector<float>(x)), tabulate<float>(size, [&](std::size_t i) {
                          return i == 0 ? fill : x[i - 1];
                        })));
    }
  }
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

TEST_F(StencilCalls, WorkWithSmallGroups) {
  const Box box(2, {1, 0, 0, 1}, Border::clamp);
  for (const std::size_t limit : {1, 12, 64}) {
    const Context::Scope scope(
        first_device(1, {.treat_as = DeviceKind::gpu, .max_work_group_size = limit}));
    for (const int columns : {1, 33, 129, 257, 4097}) EXPECT_TRUE(box.calls({columns, 5}));
    if (limit == 12) {
      EXPECT_TRUE(box.iterates({257, 33}, 9));
    }
  }
}

// A CPU writes so large a result past its caches, in packs that lie across the ends of rows.
TEST_F(StencilCalls, WriteLargeGridsWithShortRows) {
  for (const Border border : {Border::clamp, Border::constant}) {
    const Box box(3, {1, 2, 0, 1, 1, 0}, border);
    for (const int columns : {19, 64, 101}) {
      EXPECT_TRUE(box.calls({columns, 70, 4'300'000 / (70 * columns)}));
    }
  }
}

TEST_F(StencilCalls, CountWorkItemsWithinThePart) {
  const Stencil<int(int)> place{R"(int func(int_window w) {
    return at(w, 0, 1) + 100 * get_global_id(1) + get_global_id(0) + 10000 * get_global_size(1);
  })"};
  const Context::Scope scope(first_device(2));
  const std::vector<int> cells = numbers(10UL * 21);
  EXPECT_TRUE(holds(place(Matrix<int>(10, 21, cells)), tabulate<int>(210, [&](std::size_t i) {
                      return cells[i < 189 ? i + 21 : i] + 100 * (i / 21 % 5) + i % 21 + 50000;
                    })));
}

TEST_F(StencilCalls, TakeATypeThatTheSourceDefines) {
  struct Span {
    short low;
    short high;
    bool operator==(const Span&) const = default;
  };
  const Stencil<Span(Span)> widen{R"(typedef struct { short low, high; } Span;
    OSSICLE_ELEMENT(Span)
    Span func(Span_window w) { return (Span){at(w, -1).low, at(w, 1).high}; })"};
  EXPECT_TRUE(holds(widen(Vector<Span>{{1, 2}, {3, 4}, {5, 6}}), {{1, 4}, {1, 6}, {3, 6}}));
}

TEST_F(StencilCalls, RefuseBadArgumentsAndChangeNothing) {
  const Stencil<int(int, int)> add{
      "int func(int_window a, int_window b, int k) { return at(a, 1, 0) + at(b, 0, 1) + k; }"};
  Matrix<int> a{{1, 2}, {3, 4}};
  Vector<int> v{1, 2};
  EXPECT_TRUE(throws<ArgumentError>([&] { add(out(a), a, Matrix<int>(2, 3), 0); }, {"differ"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { add(out(a), a, a); }, {"`k`"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { add.iterate(a, 2, Matrix<int>(2, 2), 0.5); }, {"`k`"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { add.iterate(a, 2, a, 0); }, {"another argument"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { add.iterate(a, -1, Matrix<int>(2, 2), 0); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { add(out(v), v, v, 0); }, {"Vector"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { add(Volume<int>(1, 1, 1), Volume<int>(1, 1, 1), 0); },
                                    {"Volume"}));
  EXPECT_TRUE(holds(a, {1, 2, 3, 4}));
  EXPECT_TRUE(holds(v, {1, 2}));
}

}  // namespace
}  // namespace ossicle::test
