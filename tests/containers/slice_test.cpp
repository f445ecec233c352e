#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(Slices);

std::vector<int> part(const std::vector<int>& all, std::size_t first, std::size_t count) {
  return tabulate<int>(count, [&](std::size_t i) { return all[first + i]; });
}

std::vector<int> with(std::vector<int> all, std::size_t first, const std::vector<int>& some) {
  for (std::size_t i = 0; i < some.size(); ++i) all[first + i] = some[i];
  return all;
}

TEST_P(Slices, AreInputsAndOutputsAtAnyPlace) {
  const std::vector<int> data = numbers(20'011);
  for (const Distribution& distribution : distributions()) {
    for (const auto& [first, count] :
         {std::pair(1U, 20'000U), {0U, 0U}, {20'010U, 1U}, {7U, 130U}, {0U, 20'011U}}) {
      Vector<int> x(data);
      x.distribute(distribution);
      const std::vector<int> some = part(data, first, count);
      EXPECT_TRUE(holds(affine(x.slice(first, count), 3, 1), host::affine(some, 3, 1)));
      EXPECT_EQ(sum(x.slice(first, count)).value(), host::sum(some));
      composing.inclusive(out(x.slice(first, count)), x.slice(first, count));
      EXPECT_TRUE(holds(x, with(data, first, host::composing(some))));
    }
  }
}

TEST_P(Slices, MoveAndAllocateNothing) {
  const std::vector<int> data = numbers(9000);
  Vector<int> x = on_devices(data);
  Vector<int> y = on_devices(data);
  start_counting();
  const std::uint64_t held = context.stats().bytes_allocated;
  subtract(out(y.slice(1, 8000)), y.slice(1, 8000), affine(x.slice(1, 8000), 3, 1));
  context.finish();
  EXPECT_EQ(bytes_moved(context.stats()), 0U);
  EXPECT_EQ(context.stats().peak_bytes_allocated, held);
  EXPECT_EQ(context.stats().launches, device_count());
  const std::vector<int> some = part(data, 1, 8000);
  EXPECT_TRUE(holds(y, with(data, 1, host::subtract(some, host::affine(some, 3, 1)))));
}

TEST_P(Slices, ThatOverlapAreReadBeforeTheyAreWritten) {
  const std::vector<int> data = numbers(100'003);
  const std::size_t count = data.size() - 1;
  Vector<int> x = on_devices(data);
  subtract(out(x.slice(1, count)), x.slice(1, count), x.slice(0, count));
  const std::vector<int> steps =
      with(data, 1, host::subtract(part(data, 1, count), part(data, 0, count)));
  EXPECT_TRUE(holds(x, steps));

  gather(out(x.slice(1, count)), indices(count), x, count);
  const std::vector<int> turned = with(steps, 1, host::reversed(part(steps, 1, count)));
  EXPECT_TRUE(holds(x, turned));

  affine(out(x), x.slice(5, 9), 1, 0);
  EXPECT_TRUE(holds(x, part(turned, 5, 9)));
}

TEST_P(Slices, NeverChangeAnEarlierResult) {
  Vector<int> x{1, 2, 3, 4, 5};
  const Vector<int> of_part = affine(x.slice(1, 2), 10, 0);
  x[1] = 0;
  const Vector<int> of_all = affine(x, 10, 0);
  affine(out(x.slice(3, 2)), x.slice(0, 2), 1, 7);
  const Vector<int> of_a_temporary = affine(affine(x, 2, 0).slice(3, 2), 1, 1);
  EXPECT_TRUE(holds(of_part, {20, 30}));
  EXPECT_TRUE(holds(of_all, {10, 0, 30, 40, 50}));
  EXPECT_TRUE(holds(x, {1, 0, 3, 8, 7}));
  EXPECT_TRUE(holds(of_a_temporary, {17, 15}));
}

TEST_P(Slices, FollowTheirContainer) {
  Vector<int> x{1, 2, 3, 4};
  Slice<int, 1> middle = x.slice(1, 2);
  EXPECT_EQ(sum(middle).value(), 5);
  x = affine(x, 10, 0);
  EXPECT_EQ(sum(middle).value(), 50);
  const Vector<int> kept(middle);
  middle.set(0, 7);
  Slice<int, 1>(middle).write()[1] += 1;
  EXPECT_EQ(middle.get(1), 31);
  EXPECT_TRUE(holds(x, {10, 7, 31, 40}));
  middle.fill(0);
  EXPECT_EQ(sum(x).value(), 50);
  EXPECT_TRUE(holds(kept, {20, 30}));

  x.resize(2);
  EXPECT_TRUE(throws<ArgumentError>([&] { sum(middle); }, {"2 elements from element 1"}));
}

TEST_P(Slices, AreExtraArguments) {
  Vector<int> bins(6, 100);
  tally(Vector<int>{0, 1, 1, 5}, out(bins.slice(1, 3)), 3);
  EXPECT_TRUE(holds(bins, {100, 101, 102, 101, 100, 100}));
  EXPECT_TRUE(holds(gather(indices(2), bins.slice(2, 2), 1), {101, 102}));
}

TEST_P(Slices, OfAMatrixOrVolumeAreWholeRowsOrPlanes) {
  Matrix<int> m{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}};
  const Matrix<int> twice = affine(m.row_range(1, 2), 2, 0);
  EXPECT_EQ(twice, (Matrix<int>{{8, 10, 12}, {14, 16, 18}}));
  const Stencil<int(int)> rise{"int func(int_window w) { return at(w, 0, 1); }",
                               {.border = Border::wrap}};
  rise.iterate(m.row_range(1, 3), 2);
  EXPECT_TRUE(holds(m, {1, 2, 3, 10, 11, 12, 4, 5, 6, 7, 8, 9}));

  Volume<int> g(3, 1, 2, 1);
  affine(out(g.plane_range(2, 1)), g.plane_range(0, 1), 5, 0);
  EXPECT_TRUE(holds(g, {1, 1, 1, 1, 5, 5}));
}

TEST_P(Slices, OfBorrowedMemoryWorkInThatMemory) {
  std::vector<int> memory{1, 2, -1, 3, 4, -1, 5, 6};
  Matrix<int> m = Matrix<int>::borrow(memory.data(), 3, 2, 3);
  affine(out(m.row_range(1, 2)), m.row_range(0, 2), 10, 0);
  EXPECT_EQ(memory, (std::vector<int>{1, 2, -1, 10, 20, -1, 30, 40}));
}

TEST_P(Slices, OfABorrowedVolumeMindItsPitch) {
  std::vector<int> memory = tabulate<int>(24, [](std::size_t i) { return i; });
  Volume<int> g = Volume<int>::borrow(memory.data(), 3, 2, 3, 4);
  EXPECT_TRUE(holds(affine(g.plane_range(1, 1), 1, 0), {8, 9, 10, 12, 13, 14}));
}

TEST_P(Slices, MayCoverAContainerOneByOne) {
  const std::vector<int> data = numbers(3000);
  Matrix<int> m(1000, 3, data);
  for (std::size_t row = 0; row < m.rows(); ++row) {
    affine(out(m.row_range(row, 1)), m.row_range(row, 1), 3, 1);
  }
  start_counting();
  affine(out(m), m, 1, 1);
  EXPECT_EQ(bytes_moved(context.stats()), 0U);
  EXPECT_TRUE(holds(m, host::affine(data, 3, 2)));
}

TEST_P(Slices, OfALargeContainerFitConstantMemory) {
  const Map<int(int)> look_up{"int func(int k, __constant int* table) { return table[k]; }"};
  const std::vector<int> data = numbers(1 << 20);
  const Vector<int> large = on_devices(data);
  EXPECT_TRUE(
      holds(look_up(Vector<int>{3, 0}, large.slice(500'000, 4)), {data[500'003], data[500'000]}));
}

TEST_P(Slices, ThatAreWrittenMayNotOverlap) {
  const Map<void(int)> both{"void func(int v, __global int* a, __global int* b) { *a = *b = v; }"};
  const Stencil<int(int)> add{"int func(int v, __global const int* first) { return v + *first; }"};
  Vector<int> x{1, 2, 3};
  EXPECT_TRUE(throws<ArgumentError>([&] { both(Vector<int>{9}, out(x.slice(0, 2)), out(x)); },
                                    {"`a`", "overlaps"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { add.iterate(x, 2, x.slice(0, 1)); }, {"another argument"}));
  EXPECT_TRUE(holds(x, {1, 2, 3}));
}

TEST_P(Slices, RefuseWhatDoesNotFit) {
  Vector<int> x{1, 2, 3};
  const Vector<int>& fixed = x;
  EXPECT_TRUE(throws<ArgumentError>([&] { x.slice(2, 2); }, {"2 elements from element 2", "3"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.slice(1, ~std::size_t{0}); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { affine(out(x.slice(0, 2)), x, 1, 1); }, {"slice of 2"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { affine(out(x.slice(0, 0)), x, 1, 1); }, {"slice of 0"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { affine(out(fixed.slice(0, 3)), x, 1, 1); }, {"const"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { fixed.slice(0, 1).set(0, 9); }, {"const"}));
  const Container<int, 1>& any = x.slice(0, 1);
  EXPECT_TRUE(throws<ArgumentError>([&] { any.upload(); }, {"slice"}));
  EXPECT_TRUE(holds(x, {1, 2, 3}));
}

}  // namespace
}  // namespace ossicle::test
