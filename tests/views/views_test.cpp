#include <ossicle/views.hpp>

#include "fusion/models.hpp"

namespace ossicle::test {
namespace {

struct Place {
  std::size_t row, column, rows, columns;
};

std::vector<int> cut_out(const std::vector<int>& x, std::size_t width, Place at) {
  return tabulate<int>(at.rows * at.columns, [&](std::size_t i) {
    return x[(at.row + i / at.columns) * width + at.column + i % at.columns];
  });
}

std::vector<int> put_in(std::vector<int> x, std::size_t width, Place at,
                        const std::vector<int>& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    x[(at.row + i / at.columns) * width + at.column + i % at.columns] = cells[i];
  }
  return x;
}

template <class M>
auto block_at(M& m, Place at) {
  return block(m, at.row, at.column, at.rows, at.columns);
}

/// On a cluster its rows are spread over the ranks.
Matrix<int> computed(std::size_t rows, std::size_t columns, const std::vector<int>& cells) {
  Matrix<int> m = CommonSkeletons().affine(Matrix<int>(rows, columns, cells), 1, 0);
  Context::current().finish();
  return m;
}

SUITE_ON_EVERY_SETUP(ViewKernelShapes);

TEST_P(ViewKernelShapes, RepeatAVectorAlongRowsOrColumns) {
  for (const auto& [rows, columns] :
       {std::pair<std::size_t, std::size_t>{1, 1}, {7, 1}, {1, 9}, {50, 3}, {9, 64}, {31, 77}}) {
    const std::vector<int> cells = numbers(rows * columns);
    const std::vector<int> down = numbers(rows, 2), across = numbers(columns, 3);
    const Vector<int> a = on_devices(down), b = on_devices(across);
    const Matrix<int> m = computed(rows, columns, cells);
    EXPECT_TRUE(
        holds(subtract(m, per_row(a)), host::subtract(cells, host::per_row(down, columns))));
    EXPECT_TRUE(
        holds(subtract(per_row(a), per_column(b)),
              host::subtract(host::per_row(down, columns), host::per_column(across, rows))));
  }
}

TEST_P(ViewKernelShapes, TransposeThroughTiles) {
  for (const auto& [rows, columns] :
       {std::pair<std::size_t, std::size_t>{2, 3}, {3, 200}, {200, 3}, {64, 128}, {71, 133}}) {
    const std::vector<int> cells = numbers(rows * columns), others = numbers(rows * columns, 2);
    const Matrix<int> m = computed(rows, columns, cells), n = computed(columns, rows, others);
    const std::vector<int> expected = host::subtract(others, host::transposed(cells, columns));
    EXPECT_TRUE(holds(subtract(n, transposed(m)), expected));
    EXPECT_EQ(sum(subtract(n, transposed(m))).value(), host::sum(expected));
  }
}

TEST_P(ViewKernelShapes, ReadAndWriteBlocks) {
  const std::vector<int> cells = numbers(std::size_t{40} * 52);
  for (const Place at : {Place{0, 0, 40, 52}, {3, 4, 30, 40}, {1, 1, 38, 49}, {5, 51, 20, 1}}) {
    Matrix<int> m = computed(40, 52, cells);
    const std::vector<int> inner = host::affine(cut_out(cells, 52, at), 3, 1);
    EXPECT_TRUE(holds(affine(block_at(m, at), 3, 1), inner));
    affine(out(block_at(m, at)), Matrix<int>(at.rows, at.columns, inner), 5, 2);
    EXPECT_TRUE(holds(m, put_in(cells, 52, at, host::affine(inner, 5, 2))));
  }
}

SUITE_ON_EVERY_SETUP(Views);

TEST_P(Views, StepInEitherDirection) {
  const std::vector<int> cells = numbers(3000);
  const Vector<int> x = on_devices(cells);
  for (const std::ptrdiff_t step : {-3, -1, 0, 1, 2}) {
    const std::ptrdiff_t first = step < 0 ? 2999 : 7;
    EXPECT_TRUE(holds(affine(strided(x, first, 999, step), 1, 0),
                      tabulate<int>(999, [&](std::size_t i) { return cells[first + i * step]; })));
  }
  const Matrix<int> m = computed(100, 30, cells);
  EXPECT_TRUE(holds(affine(strided(m, 99, 50, -2), 1, 0), tabulate<int>(1500, [&](std::size_t i) {
                      return cells[(99 - i / 30 * 2) * 30 + i % 30];
                    })));
}

TEST_P(Views, AreInputsOfEverySkeleton) {
  const Anchors& with = anchors();
  const Place at{2, 3, 60, 70};
  const std::vector<int> all = numbers(std::size_t{64} * 80), cells = cut_out(all, 80, at);
  const Matrix<int> m = computed(64, 80, all);
  const auto inner = block_at(m, at);
  EXPECT_EQ(compose(inner).value(), host::compose(cells));
  EXPECT_TRUE(holds(compose.rows(inner), host::composed_rows(cells, 70)));
  EXPECT_TRUE(holds(composing.inclusive(inner), host::composing(cells)));
  EXPECT_TRUE(holds(with.cross(inner), host::cross(cells, 70)));
  EXPECT_TRUE(holds(with.has_bit(inner, 2), host::has_bit(cells, 2)));
  EXPECT_TRUE(holds(with.low_bits(inner, 8, 7), host::low_bits(cells, 7)));
  EXPECT_TRUE(holds(with.differences(inner, transposed(inner)),
                    host::differences(cells, host::transposed(cells, 70), 70)));
  std::vector<int> sorted = cells;
  std::ranges::sort(sorted);
  EXPECT_TRUE(
      holds(Sort<int>()(strided(Vector<int>(cells), cells.size() - 1, cells.size(), -1)), sorted));
}

TEST_P(Views, KeepTheOrderOfATransposedInput) {
  const std::vector<int> cells = numbers(std::size_t{90} * 70),
                         turned = host::transposed(cells, 70);
  const Matrix<int> m = computed(90, 70, cells);
  EXPECT_EQ(compose(transposed(m)).value(), host::compose(turned));
  EXPECT_TRUE(holds(compose.rows(transposed(m)), host::composed_rows(turned, 90)));
  EXPECT_TRUE(holds(compose.columns(transposed(m)), host::composed_rows(cells, 70)));
  EXPECT_TRUE(holds(Matrix<int>(transposed(m)), turned));
}

TEST_P(Views, AnOverlapIsAsIfCopiedFirst) {
  const std::vector<int> cells = numbers(std::size_t{90} * 90);
  Matrix<int> m = computed(90, 90, cells);
  subtract(out(m), m, transposed(m));
  EXPECT_TRUE(holds(m, host::subtract(cells, host::transposed(cells, 90))));

  const Place from{0, 0, 88, 87}, to{2, 3, 88, 87};
  m = computed(90, 90, cells);
  affine(out(block_at(m, to)), block_at(m, from), 1, 0);
  EXPECT_TRUE(holds(m, put_in(cells, 90, to, cut_out(cells, 90, from))));

  m = computed(90, 90, cells);
  anchors().cross(out(block_at(m, to)), block_at(m, from));
  EXPECT_TRUE(holds(m, put_in(cells, 90, to, host::cross(cut_out(cells, 90, from), 87))));
}

TEST_P(Views, TakeNoMemoryAndNoLaunch) {
  const std::vector<int> down = numbers(2000);
  const Vector<int> v = on_devices(down);
  const Matrix<int> m = computed(500, 600, numbers(300'000));
  const Cost plain = cost_of([&] { sum(m).value(); });
  const Cost outer =
      cost_of([&] { EXPECT_EQ(sum(subtract(per_row(v), per_column(v))).value(), 0); });
  EXPECT_LE(outer.launches, plain.launches);
  EXPECT_LT(outer.bytes, 400'000U);

  const Context eager = same_devices({.fusion = false});
  const Context::Scope scope(eager);
  EXPECT_EQ(sum(per_row(v, 1000)).value(), host::sum(host::affine(down, 1000, 0)));
  EXPECT_LT(eager.stats().peak_bytes_allocated, 400'000U);
}

using ViewCalls = OnFirstSetup;

TEST_F(ViewCalls, ComposeAndFollowTheirContainer) {
  Matrix<int> m{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  const auto view = transposed(block(m.row_range(1, 2), 0, 1, 2, 2));
  EXPECT_EQ(view.rows() * view.columns(), view.size());
  const Matrix<int> before = affine(view, 1, 0);
  m(1, 2) = 60;
  EXPECT_TRUE(holds(before, {5, 8, 6, 9}));
  EXPECT_TRUE(holds(affine(view, 1, 0), {5, 8, 60, 9}));
  m.resize(1, 3);
  EXPECT_TRUE(throws<ArgumentError>([&] { affine(view, 1, 0); }, {"does not fit"}));

  const auto kept = per_column(strided(Vector<int>{1, 2, 3, 4}, 3, 2, -2), 2);
  EXPECT_TRUE(holds(affine(kept, 1, 0), {4, 2, 4, 2}));
  EXPECT_TRUE(holds(ossicle::gather(kept, Vector<int>{3, 0}), {2, 4}));
}

TEST_F(ViewCalls, ReadBorrowedMemoryAndSpansAtTheCall) {
  std::vector<int> own{1, 2, 3, 0, 4, 5, 6, 0};
  Matrix<int> borrowed = Matrix<int>::borrow(own.data(), 2, 3, 4);
  const Matrix<int> turned = affine(transposed(borrowed), 1, 0);
  own[0] = 10;
  EXPECT_TRUE(holds(turned, {1, 4, 2, 5, 3, 6}));
  affine(out(block(borrowed, 0, 1, 2, 2)), block(borrowed, 0, 0, 2, 2), 1, 0);
  EXPECT_EQ(own, (std::vector{10, 10, 2, 0, 4, 4, 5, 0}));

  Vector<int> v{1, 2};
  const HostSpan<int> span = v.write();
  const Matrix<int> wide = affine(per_row(v, 2), 1, 0);
  span[0] = 7;
  EXPECT_TRUE(holds(wide, {1, 1, 2, 2}));
}

TEST_F(ViewCalls, HaveAnyRankInside) {
  const std::vector<int> cells = numbers(720);
  const Vector<int> x(cells);
  const detail::IndexMap map{719, {{2, -360}, {3, -1}, {4, 0}, {5, -3}, {6, -15}}};
  const detail::Viewing whole(array_of(x), true);
  const Volume<int> result = affine(View<int, 3>(whole.mapped(map)), 1, 0);
  EXPECT_EQ(result.planes(), 24U);
  EXPECT_TRUE(holds(result, tabulate<int>(720, [&](std::size_t i) {
                      return cells[719 - i / 360 * 360 - i / 120 % 3 - i / 6 % 5 * 3 - i % 6 * 15];
                    })));
  EXPECT_TRUE(throws<ArgumentError>([&] { whole.mapped({1, {{2, 700}, {20, 1}}}); }, {"beyond"}));
}

TEST_F(ViewCalls, RefuseWhatDoesNotFit) {
  Matrix<int> m(4, 5, 1);
  const Vector<int> v(3);
  const auto refuses = [](Action action, Words words) {
    return throws<ArgumentError>(action, words);
  };
  EXPECT_TRUE(refuses([&] { block(m, 2, 0, 3, 5); }, {"3 rows from row 2", "4 x 5"}));
  EXPECT_TRUE(refuses([&] { block(m, 0, SIZE_MAX, 1, 2); }, {"2 columns"}));
  EXPECT_TRUE(refuses([&] { strided(v, 1, 3, -1); }, {"in steps of -1"}));
  EXPECT_TRUE(refuses([&] { strided(v, 0, 2, PTRDIFF_MIN); }, {"does not fit"}));
  EXPECT_TRUE(refuses([&] { per_row(v, SIZE_MAX); }, {"2^63"}));
  EXPECT_TRUE(refuses([&] { subtract(m, per_row(v)); }, {"differ in size", "3 x 5"}));
  EXPECT_TRUE(refuses([&] { sum(per_row(v)); }, {"per_row(v, columns)"}));
  EXPECT_TRUE(refuses([&] { subtract(per_column(v), per_column(v)); }, {"per_column(v, rows)"}));
  EXPECT_TRUE(refuses([&] { affine(out(block(m, 0, 0, 2, 2)), m, 2, 0); }, {"block of 2 x 2"}));
  EXPECT_TRUE(refuses([&] { tally(v, out(block(m, 0, 0, 2, 2)), 4); }, {"block"}));
  EXPECT_TRUE(holds(m, std::vector<int>(20, 1)));
}

TEST_F(ViewCalls, MayBeEmpty) {
  Matrix<int> m(4, 5, 1);
  const Vector<int> none, three(3);
  EXPECT_EQ(sum(block(m, 4, 5, 0, 0)).value(), 0);
  EXPECT_EQ(subtract(Matrix<int>(0, 5), per_row(none)).columns(), 5U);
  EXPECT_EQ(subtract(per_row(none), per_column(three)).columns(), 3U);
  EXPECT_EQ(subtract(per_row(three), per_column(none)).rows(), 3U);
  affine(out(block(m, 1, 1, 2, 0)), Matrix<int>(2, 0), 1, 0);
  EXPECT_TRUE(holds(m, std::vector<int>(20, 1)));
}

}  // namespace
}  // namespace ossicle::test
