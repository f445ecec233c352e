#include <ossicle/rearrange.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(Rearranging);
SUITE_ON_EVERY_SETUP(RearrangeKernelShapes);
using RearrangeCalls = OnFirstSetup;

template <std::size_t Size>
using Bytes = std::array<std::uint8_t, Size>;

template <class T>
std::vector<T> random_elements(std::size_t size, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<T> elements(size);
  for (std::byte& byte : std::as_writable_bytes(std::span(elements)))
    byte = static_cast<std::byte>(random.bits() >> 32);
  return elements;
}

template <class I = int>
std::vector<I> places(std::size_t size, std::size_t limit) {
  Random random(size + limit);
  return tabulate<I>(size, [&](std::size_t /*i*/) { return random.below(limit); });
}

std::vector<int> permutation(std::size_t size) {
  Random random(size);
  std::vector<int> order = host::position(size, 1);
  for (std::size_t i = 1; i < size; ++i) std::swap(order[i], order[random.below(i + 1)]);
  return order;
}

template <class T, class I>
std::vector<T> gathered(const std::vector<T>& source, const std::vector<I>& from) {
  return tabulate<T>(from.size(), [&](std::size_t i) { return source[from[i]]; });
}

template <class T, class I>
std::vector<T> scattered(std::vector<T> target, const std::vector<T>& values,
                         const std::vector<I>& to) {
  for (std::size_t i = 0; i < to.size(); ++i) target[to[i]] = values[i];
  return target;
}

template <class T>
std::vector<T> transposed(const std::vector<T>& cells, std::size_t rows) {
  const std::size_t columns = cells.size() / std::max<std::size_t>(rows, 1);
  return tabulate<T>(cells.size(),
                     [&](std::size_t i) { return cells[i % rows * columns + i / rows]; });
}

template <class T, class I>
void check_indexed(std::size_t size, const std::vector<I>& list,
                   const Distribution& distribution = {}) {
  SCOPED_TRACE(testing::Message() << list.size() << " of " << size << ", "
                                  << describe(distribution));
  const std::vector<T> cells = random_elements<T>(size),
                       values = random_elements<T>(list.size(), 2);
  Vector<T> table(cells);
  Vector<I> where(list);
  (list.size() % 2 == 0 ? table.distribute(distribution) : where.distribute(distribution));
  EXPECT_TRUE(holds(ossicle::gather(table, where), gathered(cells, list)));
  EXPECT_TRUE(holds(scatter(out(table), Vector<T>(values), where), scattered(cells, values, list)));
}

template <class T>
void check_transpose(std::size_t rows, std::size_t columns, const Distribution& distribution = {}) {
  SCOPED_TRACE(testing::Message() << rows << " x " << columns << ", " << describe(distribution));
  const std::vector<T> cells = random_elements<T>(rows * columns);
  Matrix<T> matrix(rows, columns, cells);
  matrix.distribute(distribution);
  const Matrix<T> result = transpose(matrix);
  EXPECT_EQ(result.rows(), columns);
  EXPECT_EQ(result.columns(), rows);
  EXPECT_TRUE(holds(result, transposed(cells, rows)));
}

TEST_P(Rearranging, GathersAndScattersAnySize) {
  for (const std::size_t size : awkward_sizes()) {
    check_indexed<int>(size, permutation(size));
    check_indexed<int>(size / 3 + 1, places(size, size / 3 + 1));
    check_indexed<int>(5 * size + 1, places(size, 5 * size + 1));
  }
  check_indexed<int>(3, std::vector<int>(70'001, 1));
}

TEST_P(Rearranging, SortsManyRandomIndicesOfALargeTarget) {
  if (context.device_count() > 1) GTEST_SKIP() << "only one device sorts";
  constexpr std::size_t size = (std::size_t{1} << 24) + 3;
  check_indexed<std::int64_t>(size, places<Index>(size / 4 + 1, size));
}

TEST_P(Rearranging, TransposesAnyShape) {
  for (const std::size_t rows : {0, 1, 3, 64, 257}) {
    for (const std::size_t columns : {0, 1, 2, 65, 192}) check_transpose<int>(rows, columns);
  }
  check_transpose<int>(3, 9001);
  check_transpose<int>(9001, 5);
}

TEST_P(Rearranging, TakesAnyDistributionOnOneToFourDevices) {
  for (const Distribution& distribution : distributions()) {
    for (const std::size_t size : {2, 1000, 1001})
      check_indexed<int>(700, places(size, 700), distribution);
    check_transpose<int>(131, 70, distribution);
  }
  Random random(1);
  for (std::size_t devices = 1; devices <= 4; ++devices) {
    const Context::Scope scope(first_device(devices));
    const std::size_t size = 1 + random.below(50'000);
    check_indexed<int>(size, places(random.below(50'000), size));
    check_transpose<int>(random.below(300), random.below(300));
  }
}

TEST_P(Rearranging, MovesAnyElements) {
  check_indexed<Bytes<3>>(200, places<std::uint8_t>(1001, 200));
  check_indexed<std::array<std::uint32_t, 256>>(50, places<std::int64_t>(70, 50));
  check_transpose<std::uint8_t>(131, 300);
  check_transpose<std::array<std::uint32_t, 3>>(131, 70);
  check_transpose<std::array<std::uint32_t, 256>>(19, 35);
}

TEST_P(Rearranging, WorksInPlace) {
  const std::vector<int> cells = numbers(90'300), order = permutation(90'300);
  const Vector<int> where(order);
  Vector<int> x = on_devices(cells);
  const Vector<int> earlier = affine(x, 3, 1);
  EXPECT_TRUE(holds(ossicle::gather(out(x), x, where), gathered(cells, order)));
  EXPECT_TRUE(holds(scatter(out(x), x, where), cells));
  EXPECT_TRUE(holds(earlier, host::affine(cells, 3, 1)));
  x = where;
  EXPECT_TRUE(holds(scatter(out(x), Vector<int>(cells), x), scattered(order, cells, order)));

  Matrix<int> square(300, 300, numbers(90'000)), wide(300, 301, cells);
  EXPECT_TRUE(holds(transpose(out(square), square), transposed(numbers(90'000), 300)));
  EXPECT_TRUE(holds(transpose(out(wide), wide), transposed(cells, 300)));
}

TEST_P(Rearranging, TakesDeferredInputs) {
  const std::vector<int> cells = numbers(5000), list = places(5000, 2000);
  const std::vector<int> changed = host::affine(cells, 3, 1), spread = host::affine(list, 2, 1);
  const Vector<int> x(cells), where(list);
  EXPECT_TRUE(
      holds(ossicle::gather(affine(x, 3, 1), affine(where, 2, 1)), gathered(changed, spread)));
  Vector<int> target = affine(x, 1, 0);
  const Vector<int> earlier = affine(target, 3, 1);
  scatter(out(target), affine(x, 3, 1), affine(where, 2, 1));
  EXPECT_TRUE(holds(target, scattered(cells, changed, spread)));
  EXPECT_TRUE(holds(earlier, changed));
  EXPECT_TRUE(holds(transpose(affine(Matrix<int>(50, 100, cells), 3, 1)), transposed(changed, 50)));
}

TEST_P(Rearranging, ReportsAnIndexOutOfRangeAndChangesNoInput) {
  const std::vector<int> cells = numbers(1000);
  Vector<int> table = on_devices(cells);
  const Vector<int> values(40'000, 5);
  for (const int bad : {1000, -1, std::numeric_limits<int>::min()}) {
    for (const std::size_t position : {0, 20'011, 39'999}) {
      Vector<int> where(places(40'000, 1000));
      where[position] = bad;
      const std::string words =
          "index " + std::to_string(bad) + ", at position " + std::to_string(position) + ",";
      EXPECT_TRUE(throws<IndexError>([&] { ossicle::gather(table, where).read(); },
                                     {"gather", "index " + std::to_string(bad), "1000 elements"}));
      EXPECT_TRUE(
          throws<ArgumentError>([&] { scatter(out(table), values, where); }, {"scatter", words}));
    }
  }
  EXPECT_TRUE(holds(table, cells));
}

TEST_F(RearrangeCalls, RefuseWhatWouldWrapAround) {
  Vector<int> table(300), none;
  const Vector<int> one{0};
  const auto refuses = [&](const auto& where, std::string_view words) {
    return throws<ArgumentError>([&] { ossicle::gather(table, where); }, {words});
  };
  const auto reports = [&](const auto& where, std::string_view words) {
    return throws<IndexError>([&] { ossicle::gather(table, where).read(); }, {words});
  };
  EXPECT_TRUE(reports(Vector<std::int8_t>{127, -128}, "index -128"));
  EXPECT_TRUE(reports(Vector<std::uint64_t>{1ULL << 32}, "index 4294967296"));
  EXPECT_TRUE(refuses(indices(301), "index 300"));
  EXPECT_TRUE(throws<ArgumentError>([&] { ossicle::gather(none, one); }, {"0 elements"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { scatter(out(none), one, one); }, {"0 elements"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { scatter(out(table), none, one); }, {"differ in size"}));
  table.distribute(Distribution::single(device_count()));
  EXPECT_TRUE(refuses(one, "argument 1 is distributed"));
}

TEST_F(RearrangeCalls, FollowTheShapeOfTheIndices) {
  const Volume<int> source(2, 2, 2, std::vector{10, 11, 12, 13, 14, 15, 16, 17});
  const Matrix<int> where{{7, 0, 3}, {3, 1, 2}};
  const Matrix<int> found = ossicle::gather(source, where);
  EXPECT_EQ(found, (Matrix<int>{{17, 10, 13}, {13, 11, 12}}));
  Matrix<int> target(2, 4);
  EXPECT_EQ(scatter(out(target), found, where), (Matrix<int>{{10, 11, 12, 13}, {0, 0, 0, 17}}));
}

TEST_F(RearrangeCalls, TakePositionsAsInputs) {
  Vector<Index> inverse(4);
  EXPECT_TRUE(holds(scatter(out(inverse), indices(4), Vector<int>{2, 0, 3, 1}), {1, 3, 0, 2}));
  EXPECT_TRUE(holds(ossicle::gather(inverse, indices(2)), {1, 3}));
  EXPECT_TRUE(holds(transpose(indices(2, 2)), {{0, 0}, {0, 1}, {1, 0}, {1, 1}}));
}

TEST_P(Rearranging, WorksInBorrowedMemory) {
  std::vector<int> memory{1, 2, -1, 3, 4, -1};
  Matrix<int> matrix = Matrix<int>::borrow(memory.data(), 2, 2, 3);
  transpose(out(matrix), matrix);
  EXPECT_EQ(memory, (std::vector{1, 3, -1, 2, 4, -1}));
  memory[0] = 5;
  scatter(out(matrix), Vector<int>{9}, Vector<int>{2});
  EXPECT_EQ(memory, (std::vector{5, 3, -1, 9, 4, -1}));
  memory[1] = 6;
  ossicle::gather(out(matrix), matrix, Matrix<int>{{3, 2}, {1, 0}});
  EXPECT_EQ(memory, (std::vector{4, 9, -1, 6, 5, -1}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { transpose(out(matrix), Matrix<int>(1, 4)); }, {"borrows"}));
}

TEST_P(Rearranging, WorksOnSlices) {
  Vector<int> x = on_devices({10, 11, 12, 13, 14, 2, 0});
  auto middle = x.slice(1, 3);
  scatter(out(middle), x.slice(3, 2), x.slice(5, 2));
  EXPECT_TRUE(holds(x, {10, 14, 12, 13, 14, 2, 0}));
  scatter(out(x), x.slice(0, 2), x.slice(5, 2));
  EXPECT_TRUE(holds(x, {14, 14, 10, 13, 14, 2, 0}));
  auto front = x.slice(0, 2);
  ossicle::gather(out(front), middle, x.slice(5, 2));
  EXPECT_TRUE(holds(x, {13, 14, 10, 13, 14, 2, 0}));

  Matrix<int> m{{1, 2}, {3, 4}, {5, 6}};
  auto lower = m.row_range(1, 2);
  transpose(out(lower), m.row_range(0, 2));
  EXPECT_TRUE(holds(m, {1, 2, 1, 3, 2, 4}));
}

TEST_F(RearrangeCalls, FuseWithTheirNeighbours) {
  const Context one = first_device(1);
  const Context::Scope scope(one);
  const std::vector<int> cells = numbers(100'000), list = places(100'000, 100'000);
  const Vector<int> x = on_devices(cells), where = on_devices(list);
  const Matrix<int> matrix = affine(Matrix<int>(250, 400, cells), 1, 0);
  Vector<int> target = on_devices(cells);
  Matrix<int> turned = transpose(matrix);
  one.finish();
  one.reset_stats();
  EXPECT_EQ(sum(ossicle::gather(x, where)).value(), host::sum(gathered(cells, list)));
  transpose(out(turned), affine(matrix, 3, 1));
  scatter(out(target), affine(x, 3, 1), Vector<int>(permutation(100'000)));
  one.finish();
  // The permutation is the only further array.
  EXPECT_LT(one.stats().peak_bytes_allocated - one.stats().bytes_allocated, 500'000U);
}

TEST_F(RearrangeCalls, WorkWithSmallGroups) {
  for (const std::size_t limit : {1, 12, 64}) {
    const Context::Scope scope(
        first_device(1, {.treat_as = DeviceKind::gpu, .max_work_group_size = limit}));
    for (const std::size_t size : {1, 33, 129, 257, 4097}) {
      const std::vector<int> values = numbers(size), list = places(size, 200);
      Vector<int> target(200);
      scatter(out(target), Vector<int>(values), Vector<int>(list));
      EXPECT_TRUE(holds(target, scattered(std::vector<int>(200), values, list)));
      check_transpose<int>(size, 67);
    }
  }
}

TEST_P(Rearranging, BuildsNothingForNewSizesOrIndices) {
  // Enough to reach every device.
  check_indexed<int>(8, permutation(8));
  check_transpose<int>(8, 8);
  start_counting();
  check_indexed<int>(1000, places(200'000, 1000));
  check_transpose<int>(2100, 2003);
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

TEST_P(RearrangeKernelShapes, All) {
  check_indexed<int>(1500, permutation(1500));
  check_indexed<int>(40, places(1500, 40));
  check_transpose<int>(70, 200);
  check_transpose<int>(2, 300);
  check_transpose<std::array<std::uint32_t, 256>>(3, 5);
}

}  // namespace
}  // namespace ossicle::test
