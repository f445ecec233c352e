#include "support/stencils.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(StencilSteps);
using StencilLoops = OnFirstSetup;

TEST_P(StencilSteps, MatchALoopAtEveryBorder) {
  Random random(4);
  for (const Border border : borders) {
    const Box box(2, nine_cells, border);
    for (const int steps : {0, 1, 2, 7}) ASSERT_TRUE(box.iterates({2, 3}, steps));
    for (const Distribution& distribution : distributions()) {
      ASSERT_TRUE(box.iterates(box.random_extents(random, 2000), random.below(14), distribution));
    }
    ASSERT_TRUE(box.iterates({260, 101}, 11));
  }
}

// NVIDIA's cards take strips that touch no border another way.
TEST_P(StencilSteps, MatchALoopFarFromTheBorders) {
  for (const Border border : borders) {
    const Box box(2, nine_cells, border);
    for (const int columns : {400, 403}) ASSERT_TRUE(box.iterates({columns, 90}, 17));
  }
  ASSERT_TRUE(Box(2, {1, 0, 0, 1}, Border::wrap).iterates({400, 90}, 17));
}

template <class T>
void check_drift(const std::string& type) {
  const Stencil<T(T)> drift{type + " func(" + type +
                                "_window w) { return 3 * at(w, -1, 0) + at(w, 0, 1) + "
                                "position(w).x * position(w).y; }",
                            {.border = Border::wrap}};
  constexpr std::size_t rows = 50, columns = 400;
  std::vector<T> cells = tabulate<T>(rows * columns, [](std::size_t i) { return i * i; });
  Matrix<T> grid(rows, columns, cells);
  drift.iterate(grid, 9);
  for (int step = 0; step < 9; ++step) {
    cells = tabulate<T>(cells.size(), [&](std::size_t i) {
      const std::size_t x = i % columns, y = i / columns;
      return 3 * cells[i - x + (x + columns - 1) % columns] + cells[(i + columns) % cells.size()] +
             x * y;
    });
  }
  EXPECT_TRUE(holds(grid, cells)) << type;
}

TEST_F(StencilLoops, TakeNarrowAndWideCellsAndTheirPositions) {
  check_drift<uchar>("uchar");
  check_drift<std::uint64_t>("ulong");
}

TEST_P(StencilSteps, MatchALoopForRandomReaches) {
  Random random(5);
  for (int rank = 1; rank <= 3; ++rank) {
    const Box box = Box::random(rank);
    for (std::size_t devices = 1; devices <= 4; ++devices) {
      const Context::Scope scope(first_device(devices));
      ASSERT_TRUE(box.iterates(box.random_extents(random, 3000), 2 + random.below(10)));
    }
  }
}

TEST_P(StencilSteps, AdvanceSeveralFieldsBesideAFixedOne) {
  const Stencil<std::tuple<int, int>(int, int, int)> wave{
      R"(typedef struct { int u, v; } Next;
         Next func(int_window u, int v, int_window drive, int k) {
           return (Next){at(u, -1, 0) ^ at(u, 0, 1) ^ v, (at(u, 0, 0) + at(drive, 1, -1)) % k + position(u).y};
         })",
      {.border = Border::wrap}};
  const Extents extents{72, 41};
  std::vector<int> u = numbers(extents.size()), v = numbers(extents.size(), 2);
  const std::vector<int> drive = numbers(extents.size(), 3);
  Matrix<int> first(41, 72, u), second(41, 72, v);
  const Matrix<int> fixed(41, 72, drive);
  wave.iterate(std::tie(first, second), 13, fixed, 1009);

  for (int step = 0; step < 13; ++step) {
    const std::vector<int> old = u;
    for (int i = 0; i < 72 * 41; ++i) {
      const auto near = [&](const std::vector<int>& cells, int dx, int dy) {
        return host::cell(cells, extents, Border::wrap, i % 72 + dx, i / 72 + dy);
      };
      u[i] = near(old, -1, 0) ^ near(old, 0, 1) ^ v[i];
      v[i] = (old[i] + near(drive, 1, -1)) % 1009 + i / 72;
    }
  }
  EXPECT_TRUE(holds(first, u));
  EXPECT_TRUE(holds(second, v));
  EXPECT_TRUE(holds(fixed, drive));
}

TEST_P(StencilSteps, HaveSideEffectsOnceACellAndStep) {
  const Stencil<int(int)> counted{R"(int func(int_window w, __global int* visits) {
    atomic_inc(visits + position(w).x);
    return at(w, -1);
  })",
                                  {.border = Border::wrap}};
  std::vector<int> cells = numbers(1001);
  Vector<int> ring(cells), visits(1001);
  counted.iterate(ring, 12, out(visits));
  std::rotate(cells.begin(), cells.end() - 12, cells.end());
  EXPECT_TRUE(holds(ring, cells));
  EXPECT_TRUE(holds(visits, std::vector<int>(1001, 12)));
}

TEST_P(StencilSteps, LeaveEarlierResultsAlone) {
  const Box box(2, nine_cells, Border::clamp);
  const std::vector<int> cells = numbers(30UL * 40);
  Matrix<int> grid = affine(Matrix<int>(30, 40, cells), 1, 0);
  const Matrix<int> deferred = affine(grid, 3, 1);
  box.stencil().iterate(grid, 4);
  EXPECT_TRUE(holds(deferred, host::affine(cells, 3, 1)));
  EXPECT_TRUE(holds(grid, box.expected({40, 30}, cells, 4)));
}

TEST_P(StencilSteps, StopWhenTheTestHolds) {
  const Box box(2, nine_cells, Border::clamp);
  const std::vector<int> cells = numbers(30UL * 40);
  Matrix<int> grid(30, 40, cells);
  int steps = 0;
  const auto third_time = [&](const Matrix<int>& now, const Matrix<int>& before) {
    steps += 5;
    EXPECT_TRUE(holds(now, box.expected({40, 30}, cells, steps)));
    EXPECT_TRUE(holds(before, box.expected({40, 30}, cells, steps - 1)));
    return steps == 15;
  };
  EXPECT_EQ(box.stencil().iterate(grid, until(third_time, {.every = 5})), 15);
  EXPECT_TRUE(holds(grid, box.expected({40, 30}, cells, 15)));
}

TEST_F(StencilLoops, StopAtTheLimit) {
  const Box box(2, nine_cells, Border::clamp);
  const std::vector<int> cells = numbers(30UL * 40);
  Matrix<int> grid(30, 40, cells);
  const auto never = [&](const Matrix<int>& now) { return sum(now).value() == 0; };
  EXPECT_EQ(box.stencil().iterate(grid, until(never, {.every = 4, .limit = 10})), 10);
  EXPECT_TRUE(holds(grid, box.expected({40, 30}, cells, 10)));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { box.stencil().iterate(grid, until(never, {.every = 0})); }));
}

TEST_F(StencilLoops, KeepTheStepsSoFarIfTheTestThrows) {
  const Box box(2, nine_cells, Border::clamp);
  const std::vector<int> cells = numbers(30UL * 40);
  Matrix<int> grid(30, 40, cells);
  const auto failing = [](const Matrix<int>& /*now*/) -> bool { throw std::range_error("test"); };
  EXPECT_THROW(box.stencil().iterate(grid, until(failing, {.every = 3})), std::range_error);
  EXPECT_TRUE(holds(grid, box.expected({40, 30}, cells, 3)));
}

TEST_F(StencilLoops, MoveOnlyHalosAndHoldTwoCopies) {
  constexpr std::size_t rows = 900, columns = 64, steps = 24, row_bytes = columns * sizeof(int);
  const Context three = first_device(3, {.treat_as = DeviceKind::gpu});
  const Context::Scope scope(three);
  for (const Border border : {Border::clamp, Border::wrap}) {
    const Box box(2, nine_cells, border);
    const std::vector<int> cells = numbers(rows * columns);
    Matrix<int> grid(rows, columns, cells);
    box.stencil().iterate(grid, 2);
    three.finish();
    three.reset_stats();
    box.stencil().iterate(grid, steps);
    three.finish();

    const Stats stats = three.stats();
    const std::size_t seams = border == Border::wrap ? 3 : 2;
    EXPECT_EQ(stats.bytes_uploaded + stats.bytes_downloaded, 0U);
    EXPECT_GT(stats.bytes_between_devices, 0U);
    EXPECT_LE(stats.bytes_between_devices, (steps + 1) * seams * 2 * row_bytes);
    // A halo is as deep as the steps of a pass.
    EXPECT_LE(stats.peak_bytes_allocated, 2 * (rows + seams * 2 * steps) * row_bytes);
    EXPECT_TRUE(holds(grid, box.expected({columns, rows}, cells, 2 + steps)));
  }
}

TEST_F(StencilLoops, KeepTheGridIfMemoryRunsOut) {
  const Box box(2, nine_cells, Border::clamp);
  const std::vector<int> cells = numbers(512UL * 512);
  Matrix<int> grid(512, 512, cells);
  const Context::Scope scope(first_device(1, {.treat_as = DeviceKind::gpu, .max_memory = 6000}));
  EXPECT_TRUE(throws<OutOfMemory>([&] { box.stencil().iterate(grid, 5); }));
  EXPECT_TRUE(holds(grid, cells));
}

}  // namespace
}  // namespace ossicle::test
