// Chains of Reduces and Scans along rows.

#include <ossicle/views.hpp>

#include "fusion/models.hpp"

namespace ossicle::test {
namespace {

struct Shape {
  std::size_t rows, columns;
};

/// Every kind of step: a fold in any order and one in order, a Map on totals, a Scan, and cells
/// that wait from the first level to the last.
Matrix<int> long_chain(const Matrix<int>& x) {
  const CommonSkeletons with;
  const Matrix<int> centred = with.subtract(x, per_row(with.affine(with.sum.rows(x), 3, 1)));
  const Matrix<int> running = with.composing.exclusive_rows(centred, 77);
  return with.subtract(with.subtract(running, per_row(with.compose.rows(centred))), x);
}

std::vector<int> long_chain(const std::vector<int>& x, std::size_t columns) {
  const std::vector<int> centred =
      host::subtract(x, host::per_row(host::affine(host::summed_rows(x, columns), 3, 1), columns));
  return host::subtract(
      host::subtract(host::scanned_rows(centred, columns, 77),
                     host::per_row(host::composed_rows(centred, columns), columns)),
      x);
}

void expect_long_chain(Shape shape) {
  const std::vector<int> cells = numbers(shape.rows * shape.columns);
  EXPECT_TRUE(holds(long_chain(Matrix<int>(shape.rows, shape.columns, cells)),
                    long_chain(cells, shape.columns)))
      << shape.rows << " x " << shape.columns;
}

SUITE_ON_EVERY_SETUP(RowKernelShapes);

TEST_P(RowKernelShapes, ChainShortRows) {
  for (const Shape shape : {Shape{70, 20}, {5, 132}, {61, 33}}) expect_long_chain(shape);
}

TEST_P(RowKernelShapes, ChainRowsInPieces) { expect_long_chain({1, 40'003}); }

SUITE_ON_EVERY_SETUP(RowChains);

TEST_P(RowChains, WorkAtAnyWidth) {
  for (const Shape shape :
       {Shape{5000, 1}, {3001, 2}, {1, 33}, {37, 1000}, {7, 4096}, {4, 16'383}, {5, 40'003}}) {
    expect_long_chain(shape);
  }
}

TEST_P(RowChains, ScanEachRow) {
  for (const Shape shape : {Shape{0, 4}, {4, 0}, {300, 20}, {9, 1000}, {3, 70'000}}) {
    const std::vector<int> cells = numbers(shape.rows * shape.columns);
    Matrix<int> m(shape.rows, shape.columns, cells);
    composing.inclusive_rows(out(m), m);
    EXPECT_EQ(m.rows(), shape.rows);
    EXPECT_TRUE(holds(m, host::scanned_rows(cells, shape.columns)));
  }
}

TEST_P(RowChains, TakeOneLaunchAndStoreNothingBetween) {
  for (const Shape shape : {Shape{20'000, 2}, {40, 1000}, {6, 16'384}}) {
    const std::vector<int> cells = numbers(shape.rows * shape.columns);
    const Matrix<int> m(shape.rows, shape.columns, cells);
    m.upload();
    const Cost cost = cost_of([&] {
      const Matrix<int> centred = subtract(m, per_row(sum.rows(m)));
      const Matrix<int> result = subtract(centred, per_row(sum.rows(centred)));
      const auto centre = [&](const std::vector<int>& x) {
        return host::subtract(x, host::per_row(host::summed_rows(x, shape.columns), shape.columns));
      };
      EXPECT_TRUE(holds(result, centre(centre(cells))));
    });
    // Some CPUs' drivers offer too little local memory for the longest.
    const DeviceInfo device = context.devices()[0];
    if (device.treated_as == DeviceKind::cpu && device.local_memory < 24 * shape.columns) continue;
    EXPECT_EQ(cost.launches, device_count());
    if (!are_mixed()) {
      EXPECT_LE(cost.bytes, cells.size() * sizeof(int));
    }
  }
}

TEST_P(RowChains, SiblingsShareAPassAndNamedTotalsAreKept) {
  const std::vector<int> cells = numbers(std::size_t{50} * 1000);
  const Matrix<int> m(50, 1000, cells);
  const Cost cost = cost_of([&] {
    const Vector<int> a = sum.rows(m), b = compose.rows(affine(m, 3, 1));
    EXPECT_TRUE(holds(a, host::summed_rows(cells, 1000)));
    EXPECT_TRUE(holds(b, host::composed_rows(host::affine(cells, 3, 1), 1000)));
  });
  EXPECT_EQ(cost.launches, device_count());
}

TEST_P(RowChains, SeeThroughATotalThatIsReadAtTheRow) {
  static const Zip<int(int, IndexPoint)> less{R"(
    int less(int v, IndexPoint p, int gain, global const int* total, int_vector_t other) {
      const int row = p.y;
      return v * gain - total[p.y] + get(other, row) + p.x;
    })"};
  const std::vector<int> cells = numbers(std::size_t{50} * 1000);
  const Matrix<int> m(50, 1000, cells);
  const std::vector<int> sums = host::summed_rows(cells, 1000);
  const std::vector<int> composed = host::composed_rows(cells, 1000);
  const Cost cost = cost_of([&] {
    const Vector<int> total = sum.rows(m);
    EXPECT_TRUE(holds(less(m, indices(50, 1000), 3, total, arg("other", compose.rows(m))),
                      tabulate<int>(cells.size(), [&](std::size_t i) {
                        return 3U * cells[i] - sums[i / 1000] + composed[i / 1000] + i % 1000;
                      })));
    EXPECT_TRUE(holds(total, sums));
  });
  EXPECT_EQ(cost.launches, device_count());
}

using RowCalls = OnFirstSetup;

TEST_F(RowCalls, LeaveATableThatIsReadElsewhereAlone) {
  const Matrix<int> m{{1, 2}, {3, 4}};
  const Zip<int(int, IndexPoint)> other{
      "int f(int v, IndexPoint p, global const int* t) { return v + t[p.y] * t[p.x]; }"};
  EXPECT_TRUE(holds(other(m, indices(2, 2), sum.rows(m)), {10, 23, 24, 53}));
  const Zip<int(int, IndexPoint)> moved{
      "int f(int v, IndexPoint p, global const int* t) { p.y = 0; return v + t[p.y]; }"};
  EXPECT_TRUE(holds(moved(m, indices(2, 2), sum.rows(m)), {4, 5, 6, 7}));
}

TEST_F(RowCalls, ReportMistakesAtTheUsersOwnColumn) {
  const std::string text =
      "int f(int v, IndexPoint p, global const int* t, global const int* u) { return t[p.y] + "
      "u[v]; }";
  const Zip<int(int, IndexPoint)> look{text};
  const Matrix<int> m{{0, 1}, {1, 2}};
  const auto column_of_failure = [&](const Vector<int>& t, const Vector<int>& u) {
    try {
      look(m, indices(2, 2), t, u).read();
    } catch (const IndexError& error) {
      return static_cast<std::size_t>(error.column());
    }
    return std::size_t{0};
  };
  EXPECT_EQ(column_of_failure(sum.rows(m), Vector<int>(2)), text.find("u[v]") + 1);
  EXPECT_EQ(column_of_failure(Vector<int>(1), Vector<int>(3)), text.find("t[p.y]") + 1);
  EXPECT_TRUE(
      throws<ArgumentError>([&] { look(m, indices(2, 2), sum.rows(m), 1.5); }, {"argument 4"}));
}

TEST_F(RowCalls, AFailedCheckReachesOnlyWhatDependsOnIt) {
  const Map<int(int)> look{"int f(int v, global const int* table) { return table[v]; }"};
  const Matrix<int> m{{0, 1}, {1, 5}};
  const Vector<int> table{7, 8}, totals = sum.rows(m);
  const Matrix<int> result = subtract(m, per_row(look(totals, table)));
  EXPECT_TRUE(throws<IndexError>([&] { result.read(); }, {"6"}));
  EXPECT_TRUE(holds(totals, {1, 6}));
}

TEST_P(RowChains, KeepTheBitsOfEachElement) {
  static const Zip<float(float, float)> add{"float add(float a, float b) { return a + b; }"};
  static const Reduce<float(float)> high{"float high(float a, float b) { return fmax(a, b); }"};
  const Matrix<float> m(30, 1000, fractions(30'000));
  const auto program = [&] {
    const Matrix<float> squares = multiply(m, m);
    const Vector<float> top = high.rows(squares);
    return add(multiply(add(squares, per_row(multiply(top, top))), m), squares);
  };
  const Matrix<float> fused = program();
  const std::vector<float> found(fused.begin(), fused.end());
  const Context::Scope scope(same_devices({.fusion = false}));
  EXPECT_TRUE(holds(program(), found));
}

}  // namespace
}  // namespace ossicle::test
