// The skeletons' own tests run on ranks too, but most of their inputs are whole on every rank.
// Here they are spread.

#include <ossicle/accumulate.hpp>
#include <ossicle/rearrange.hpp>

#include "cluster/cluster.hpp"
#include "support/stencils.hpp"

namespace ossicle::test {
namespace {

class ClusterSkeletons : public OnCluster {
 protected:
  /// Runs `work` on inputs that are spread, and in one process. It returns containers of `int`.
  template <class Work>
  void expect_as_alone(const Work& work) const {
    for (const std::size_t size : sizes) {
      SCOPED_TRACE(size);
      const std::vector<int> data = numbers(size);
      const std::vector<int> keys = tabulate<int>(
          size, [&](std::size_t i) { return i < size / 4 ? data[i] & 1 : i / 30'000; });
      std::vector<std::vector<int>> expected;
      {
        const Context::Scope alone{
            Context(context.devices()[0].selector, {.treat_as = context.devices()[0].treated_as})};
        for (const Vector<int>& result : work(Vector<int>(data), Vector<int>(keys))) {
          expected.emplace_back(result.begin(), result.end());
        }
      }
      const std::vector<Vector<int>> results = work(spread(data), spread(keys));
      for (std::size_t k = 0; k < results.size(); ++k)
        EXPECT_TRUE(holds(results[k], expected[k])) << "result " << k;
    }
  }
};

using Results = std::vector<Vector<int>>;

TEST_F(ClusterSkeletons, FoldInOrder) {
  expect_as_alone([&](const Vector<int>& x, const Vector<int>& keys) {
    const Scalar<int> total = compose(subtract(affine(x, 3, 1), keys));
    const auto [heads, totals] = compose.by_key(keys, x);
    return Results{affine(x, total + 1, sum(x)),
                   composing.inclusive(x),
                   composing.exclusive(x, 5),
                   heads,
                   totals,
                   composing.inclusive_by_key(keys, x)};
  });
}

TEST_F(ClusterSkeletons, FilterAndSort) {
  const Filter<int> below{"bool func(int v, int limit) { return v < limit; }"};
  const Sort<int> ascending;
  expect_as_alone([&](const Vector<int>& x, const Vector<int>& keys) {
    const auto [few, rest] = below.partition(x, -900'000);
    const auto [sorted, values] = ascending.by_key(keys, x);
    return Results{subtract(few, position(indices(few.size()), 1)),
                   rest,
                   unique(keys),
                   sorted,
                   values,
                   ascending(x)};
  });
}

TEST_F(ClusterSkeletons, RearrangeAndPair) {
  const AllPairs<int(int, int)> product{compose, subtract};
  expect_as_alone([&](const Vector<int>& x, const Vector<int>& /*keys*/) {
    const std::size_t columns = x.size() % 7 == 0 ? 7 : 1;
    const std::size_t rows = std::min<std::size_t>(x.size() / columns, 200);
    const Matrix<int> m(rows, columns,
                        affine(x.slice(x.size() - rows * columns, rows * columns), 1, 0));
    const Vector<int> backwards =
        affine(position(indices(x.size()), 1), -1, static_cast<int>(x.size()) - 1);
    Vector<int> scattered(x.size());
    scatter(out(scattered), x, backwards);
    return Results{Vector<int>(product(m, transpose(m))), compose.rows(m), compose.columns(m),
                   ossicle::gather(x, backwards), scattered};
  });
}

TEST_F(ClusterSkeletons, ReadAndWriteSlicesAndExtras) {
  const Accumulate<int(int, Index)> fold{
      "int func(int cell, Index i, global const int* frame, int k) { return 3u * cell + frame[i / "
      "2] + k; }"};
  expect_as_alone([&](Vector<int> x, const Vector<int>& keys) {
    const std::size_t size = x.size();
    const Vector<int> reversed = gather(indices(size), x, size - 1);
    subtract(out(x.slice(size / 2, size / 2)), x.slice(0, size / 2), keys.slice(1, size / 2));
    Vector<int> whole(9, 1), combined(9, 1), borrowed_from(std::vector<int>(size, 0));
    tally(x, out(whole), 9);
    combined.distribute(Distribution::copy(sum, 0));
    tally(x, out(combined), 9);
    tally(Vector<int>(), out(combined), 9);
    tally(Vector<int>(), out(whole), 9);
    Vector<int> borrowed = Vector<int>::borrow(borrowed_from.data(), size);
    affine(out(borrowed), x, 2, 0);
    Vector<int> cells(std::vector<int>(size, 1));
    for (int k = 0; k < 17; ++k) fold(out(cells), k % 2 == 0 ? x : keys, k);
    return Results{reversed, x, whole, combined, borrowed_from, cells};
  });
}

TEST_F(ClusterSkeletons, HalosMayBeWiderThanABlock) {
  for (const Border border : {Border::mirror, Border::wrap}) {
    const Box box(2, {1, 0, 2, 5}, border);
    for (const int rows : {1, 3, 9, 200}) {
      const std::vector<int> cells = numbers(rows * 20UL);
      Matrix<int> grid = box.stencil()(spread(rows, 20, cells));
      box.stencil().iterate(grid, 11);
      EXPECT_TRUE(holds(grid, box.expected({20, rows}, cells, 12))) << rows;
    }
  }
}

using ClusterCosts = OnCluster;

TEST_F(ClusterCosts, AReduceSendsOneValueAndAMapOrAScalarNothing) {
  const Vector<int> x = spread(numbers(100'000));
  start_counting();
  const Scalar<int> total = compose(affine(x, 3, 1));
  EXPECT_EQ(context.stats().bytes_between_ranks, ranks > 1 ? sizeof(int) : 0);
  const Vector<int> y = affine(x, 1, total);
  if (rank == ranks - 1) {
    EXPECT_EQ((total + total - total).value(), host::compose(host::affine(numbers(100'000), 3, 1)));
    EXPECT_EQ(y.get(y.size() - 1), host::affine(numbers(100'000), 1, total).back());
  }
  context.finish();
  EXPECT_EQ(context.stats().messages_between_ranks, ranks > 1 ? 1U : 0U);
}

TEST_F(ClusterCosts, AStencilSendsOnlyHalosAndARankHoldsOnlyItsShare) {
  const Box box(2, {1, 1, 1, 1}, Border::clamp);
  constexpr std::size_t rows = 2400, columns = 100, row_bytes = columns * sizeof(int);
  const std::size_t neighbours = (rank > 0 ? 1 : 0) + (rank + 1 < ranks ? 1 : 0);
  start_counting();
  Matrix<int> grid(rows, columns, position(indices(rows * columns), 1));
  box.stencil()(out(grid), grid);
  EXPECT_EQ(context.stats().bytes_between_ranks, neighbours * row_bytes);
  start_counting();
  box.stencil().iterate(grid, 48);
  // A last pass with fewer steps than the others sends as many rows.
  EXPECT_GE(context.stats().bytes_between_ranks, 48 * neighbours * row_bytes);
  EXPECT_LE(context.stats().bytes_between_ranks, 64 * neighbours * row_bytes);
  EXPECT_LT(context.stats().peak_bytes_allocated, 2.5 * rows * row_bytes / ranks);
}

}  // namespace
}  // namespace ossicle::test
