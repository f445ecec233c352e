#include "support/support.hpp"

namespace ossicle::test {
namespace {

struct Grid {
  std::size_t rows;
  std::size_t columns;
  std::vector<int> data = numbers(rows * columns, rows + columns);

  Matrix<int> matrix() const { return {rows, columns, data}; }

  /// Applies a host loop to each row, or to each column.
  std::vector<int> totals(bool of_rows, int (*fold)(const std::vector<int>&),
                          std::optional<int> start = std::nullopt) const {
    return tabulate<int>(of_rows ? rows : columns, [&](std::size_t line) {
      std::vector<int> elements = tabulate<int>(of_rows ? columns : rows, [&](std::size_t k) {
        return data[of_rows ? line * columns + k : k * columns + line];
      });
      if (start) elements.insert(elements.begin(), *start);
      return fold(elements);
    });
  }
};

void check(const Reduce<int(int)>& reduce, const Matrix<int>& matrix, const Grid& grid,
           int (*fold)(const std::vector<int>&), std::optional<int> start = std::nullopt) {
  SCOPED_TRACE(std::to_string(grid.rows) + " x " + std::to_string(grid.columns));
  EXPECT_TRUE(holds(reduce.rows(matrix), grid.totals(true, fold, start)));
  EXPECT_TRUE(holds(reduce.columns(matrix), grid.totals(false, fold, start)));
}

constexpr int start = 0x12345679;

class LinesTest : public OnEverySetup {
 protected:
  void check_order(const Grid& grid) const {
    check(compose_from, grid.matrix(), grid, host::compose, start);
  }

  const Reduce<int(int)> compose_from{compose.source(), start};
};
INSTANTIATE_TEST_SUITE_P(, LinesTest, testing::ValuesIn(device_setups()), setup_name);

class FloatLinesTest : public OnFirstSetup {};

TEST_P(LinesTest, KeepOperandOrderAndApplyTheStartValueOnce) {
  for (const std::size_t side : {1, 2, 3, 17, 32, 33}) {
    for (const std::size_t length : {1, 128, 257, 8192, 8193}) {
      check_order({side, length});
      check_order({length, side});
    }
  }
  for (const Grid& grid : {Grid{2, 300'001}, Grid{300'001, 2}, Grid{9001, 132}, Grid{511, 1024}}) {
    check_order(grid);
  }
}

TEST_P(LinesTest, TakeRandomShapesOnOneToFourDevices) {
  Random random(7);
  for (int round = 0; round < 24; ++round) {
    const Context::Scope use{first_device(1 + round % 4)};
    const std::size_t bits = random.below(18);
    const Grid grid{1 + random.below(1U << bits), 1 + random.below(1U << (17 - bits))};
    check_order(grid);
    EXPECT_TRUE(holds(sum.rows(grid.matrix()), grid.totals(true, host::sum))) << round;
  }
}

TEST_P(LinesTest, TakeEveryDistribution) {
  for (const Grid& grid : {Grid{2, 5}, Grid{101, 67}}) {
    Matrix<int> matrix = grid.matrix();
    for (const Distribution& distribution : distributions()) {
      SCOPED_TRACE(describe(distribution));
      matrix.distribute(distribution);
      check(compose_from, matrix, grid, host::compose, start);
    }
  }
}

TEST_P(LinesTest, EmptyLinesGiveTheStartValueOrAnError) {
  EXPECT_TRUE(holds(compose_from.rows(Matrix<int>(2, 0)), {start, start}));
  EXPECT_TRUE(holds(compose_from.columns(Matrix<int>(0, 3)), {start, start, start}));
  EXPECT_TRUE(compose.rows(Matrix<int>(0, 3)).empty());
  EXPECT_TRUE(compose.columns(Matrix<int>(2, 0)).empty());
  Vector<int> kept{1, 2, 3};
  EXPECT_TRUE(throws<ArgumentError>([&] { compose.rows(out(kept), Matrix<int>(2, 0)); },
                                    {"rows", "2 x 0", "start value"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { sum.columns(out(kept), Matrix<int>(2, 2), 1); }, {"extra"}));
  EXPECT_TRUE(holds(kept, {1, 2, 3}));
}

TEST_P(LinesTest, WriteIntoALeadingOut) {
  const Grid grid{7, 300};
  const Matrix<int> matrix = grid.matrix();
  Vector<int> totals(7);
  EXPECT_EQ(&compose_from.rows(out(totals), matrix), &totals);
  EXPECT_TRUE(holds(totals, grid.totals(true, host::compose, start)));
  compose_from.columns(out(totals), matrix);
  EXPECT_TRUE(holds(totals, grid.totals(false, host::compose, start)));

  std::vector<int> memory(7);
  auto borrowed = Vector<int>::borrow(memory.data(), memory.size());
  EXPECT_TRUE(
      throws<ArgumentError>([&] { compose_from.columns(out(borrowed), matrix); }, {"resized"}));
  compose_from.rows(out(borrowed), matrix);
  EXPECT_EQ(memory, grid.totals(true, host::compose, start));
}

TEST_P(LinesTest, NeverShowPaddingToTheirFunction) {
  const Reduce<int(int)> last{R"(int func(int a, int b, __global int* strays) {
    if (a < 10 || a > 19 || b < 10 || b > 19) *strays = 1;
    return b;
  })"};
  Vector<int> strays(1);
  strays.distribute(Distribution::copy(sum, 0));
  const auto back = [](const std::vector<int>& line) { return line.back(); };
  for (Grid grid : {Grid{1, 1}, Grid{5, 4099}, Grid{4099, 5}, Grid{301, 200}}) {
    for (int& element : grid.data) element = 10 + std::abs(element) % 10;
    EXPECT_TRUE(holds(last.rows(grid.matrix(), out(strays)), grid.totals(true, back)));
    EXPECT_TRUE(holds(last.columns(grid.matrix(), out(strays)), grid.totals(false, back)));
  }
  EXPECT_EQ(strays.get(0), 0);
}

TEST_F(FloatLinesTest, SumsDoNotStall) {
  const std::size_t length = (std::size_t{1} << 24) + 4096;
  const auto total = static_cast<float>(length);
  EXPECT_NEAR(float_sum.rows(Matrix<float>(1, length, 1.0F)).get(0), total, 4);
  EXPECT_NEAR(float_sum.columns(Matrix<float>(length, 1, 1.0F)).get(0), total, 4);
}

TEST_F(FloatLinesTest, SumsRepeatTheirBits) {
  const Matrix<float> matrix(300, 1001, fractions(300'300));
  const Vector<float> rows = float_sum.rows(matrix), columns = float_sum.columns(matrix);
  for (int round = 0; round < 50; ++round) {
    ASSERT_TRUE(holds(float_sum.rows(matrix), {rows.begin(), rows.end()}));
    ASSERT_TRUE(holds(float_sum.columns(matrix), {columns.begin(), columns.end()}));
  }
}

TEST_P(LinesTest, TakeInAFusedInputAndHaveOnlyNarrowAndWideKernels) {
  const auto run = [&](const Grid& grid) {
    const Matrix<int> matrix = grid.matrix();
    const Grid mapped{grid.rows, grid.columns, host::affine(grid.data, 3, 1)};
    EXPECT_TRUE(holds(compose_from.columns(affine(matrix, 3, 1)),
                      mapped.totals(false, host::compose, start)));
  };
  run({30'000, 1});
  run({1000, 500});
  start_counting();
  for (const Grid& grid : {Grid{3, 70'001}, Grid{70'001, 3}, Grid{600, 400}}) run(grid);
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

struct Wide {
  int words[256];

  bool operator==(const Wide&) const = default;
};
OSSICLE_STRUCT(Wide, words)

TEST_P(LinesTest, TakeLargeElements) {
  const Reduce<Wide(Wide)> merge{R"(Wide func(Wide a, Wide b) {
    a.words[1] += b.words[1];
    a.words[255] = b.words[255];
    return a;
  })"};
  Matrix<Wide> matrix(41, 150);
  std::vector<Wide> rows(41), columns(150);
  Random random(3);
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    Wide& element = matrix(i / 150, i % 150);
    for (const int word : {0, 1, 255}) element.words[word] = random.number();
    for (const auto& [total, first] :
         {std::pair(&rows[i / 150], i % 150 == 0), {&columns[i % 150], i < 150}}) {
      if (first) total->words[0] = element.words[0];
      total->words[1] += element.words[1];
      total->words[255] = element.words[255];
    }
  }
  EXPECT_TRUE(holds(merge.rows(matrix), rows));
  EXPECT_TRUE(holds(merge.columns(matrix), columns));
}

TEST_P(LinesTest, WorkInSmallGroups) {
  for (const std::size_t limit : {1, 12, 64}) {
    const Context::Scope use{same_devices({.max_work_group_size = limit})};
    for (const std::size_t size : {1, 33, 129, 257, 4097}) {
      check_order({size, 5});
      check_order({13, size});
    }
  }
  const Grid grid{11, 301};
  const Reduce<int(int)> fixed{compose.source(), start, {.work_group_size = 12}};
  EXPECT_TRUE(holds(fixed.rows(grid.matrix()), grid.totals(true, host::compose, start)));
}

class LinesKernelShapes : public LinesTest {};
INSTANTIATE_TEST_SUITE_P(, LinesKernelShapes, testing::ValuesIn(device_setups()), setup_name);

TEST_P(LinesKernelShapes, RowsAndColumns) {
  for (const Grid& grid : {Grid{1, 1}, Grid{2900, 3}, Grid{1, 8301}, Grid{35, 132}, Grid{7, 131}}) {
    check_order(grid);
  }
}

}  // namespace
}  // namespace ossicle::test
