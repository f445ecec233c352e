// The first of a sort, and sorts of rows and segments.

#include "fusion/models.hpp"
#include "segments/order.hpp"
#include "segments/ragged.hpp"

namespace ossicle::test {
namespace {

using Elements = std::vector<int>;

Elements first_of_rows(const Elements& x, std::size_t columns, std::size_t k) {
  Elements all;
  for (const int* row = x.data(); row != x.data() + x.size(); row += columns) {
    std::ranges::copy(host::first_coarse({row, row + columns}, k), std::back_inserter(all));
  }
  return all;
}

void expect_rows(std::size_t rows, std::size_t columns,
                 std::optional<std::size_t> k = std::nullopt) {
  const Elements x = numbers(rows * columns);
  const Matrix<int> m(rows, columns, x), result = k ? coarse().top_rows(m, *k) : coarse().rows(m);
  EXPECT_EQ(result.rows(), rows);
  EXPECT_TRUE(holds(result, first_of_rows(x, columns, k.value_or(columns))))
      << rows << " x " << columns;
}

void expect_segments(const std::vector<Index>& sizes) {
  const Ragged ragged(sizes);
  const Elements x = numbers(ragged.elements());
  Vector<int> values(x);
  coarse().segments(out(values), values, ragged.segments);
  EXPECT_TRUE(holds(values, ragged.each(x, [](const Elements& own) {
    return host::first_coarse(own);
  }))) << sizes.size();
}

void expect_nearest(std::size_t rows, std::size_t depth, std::size_t columns, std::size_t k) {
  const Elements a = numbers(rows * depth), b = numbers(depth * columns, 2);
  EXPECT_TRUE(holds(
      coarse().top_rows(
          anchors().differences(Matrix<int>(rows, depth, a), Matrix<int>(depth, columns, b)), k),
      first_of_rows(host::differences(a, b, depth), columns, k)))
      << rows << " x " << depth << " x " << columns;
}

SUITE_ON_EVERY_SETUP(OrderKernelShapes);

TEST_P(OrderKernelShapes, SortRowsAndSegments) {
  expect_rows(31, 45);
  expect_rows(31, 45, 3);
  if (device_count() == 1) expect_segments(random_sizes(90, 0, 40));
}

TEST_P(OrderKernelShapes, SortNumbersInShortStretches) {
  static const Sort<float> descending({.descending = true});
  // Zeros of either sign tie, and NaNs go last.
  const Elements random = numbers(2400);
  const auto x = tabulate<float>(2400, [&](std::size_t i) {
    return random[i] % 5 == 0
               ? NAN
               : 0.5F * static_cast<float>(random[i] % 3) * (i % 2 == 0 ? 1.0F : -1.0F);
  });
  const auto first = [](std::size_t k) {
    return [=](std::vector<float> own) {
      std::ranges::stable_sort(
          own, [](float a, float b) { return a > b || (std::isnan(b) && !std::isnan(a)); });
      own.resize(std::min(k, own.size()));
      return own;
    };
  };
  EXPECT_TRUE(holds(descending.top_rows(Matrix<float>(120, 20, x), 7),
                    Ragged(std::vector<Index>(120, 20)).each(x, first(7))));
  if (device_count() > 1) return;
  for (const std::size_t longest : {32, 60}) {
    std::vector<Index> sizes = random_sizes(2400 / longest, 0, longest);
    sizes[3] = static_cast<Index>(longest);
    const Ragged ragged(sizes);
    const std::vector<float> some(x.data(), x.data() + ragged.elements());
    EXPECT_TRUE(holds(descending.segments(Vector<float>(some), ragged.segments),
                      ragged.each(some, first(longest))));
  }
}

TEST_P(OrderKernelShapes, KeepTheFirstPairsOfEachRow) { expect_nearest(7, 3, 77, 5); }

TEST_P(OrderKernelShapes, SelectTheFirst) {
  const Elements x = numbers(17'001);
  if (device_count() == 1) {
    EXPECT_TRUE(holds(coarse().top(Vector<int>(x), 3), host::first_coarse(x, 3)));
  }
}

SUITE_ON_EVERY_SETUP(OrderSorts);

TEST_P(OrderSorts, TopIsTheStartOfAStableSort) {
  const Elements random = numbers(70'001), ascending = host::first_coarse(random);
  for (const Elements& x :
       {random, ascending, host::reversed(ascending),
        tabulate<int>(70'001, [](std::size_t i) { return i % 1024; }), numbers(5), Elements()}) {
    const Vector<int> input(x);
    for (const std::size_t k : {0, 1, 100, 2500, 30'000, 80'000}) {
      EXPECT_TRUE(holds(coarse().top(input, k), host::first_coarse(x, k)))
          << k << " of " << x.size();
    }
  }
}

TEST_P(OrderSorts, TopByKeyTakesFusedFloatsWithNaNs) {
  static const Map<float(int)> rough{"float rough(int v) { return v % 3 == 0 ? NAN : v >> 12; }"};
  static const Sort<float> descending({.descending = true});
  const Elements x = numbers(60'000);
  const auto key = [&](Index i) {
    return x[i] % 3 == 0 ? -INFINITY : static_cast<float>(x[i] >> 12);
  };
  std::vector<Index> order = tabulate<Index>(x.size(), std::identity());
  std::ranges::stable_sort(order, std::greater(), key);
  order.resize(500);
  const auto [keys, positions] =
      descending.top_by_key(rough(Vector<int>(x)), indices(x.size()), 500);
  EXPECT_TRUE(holds(positions, order));
  EXPECT_TRUE(holds(keys, tabulate<float>(500, [&](std::size_t k) { return key(order[k]); })));
}

TEST_P(OrderSorts, SortRowsOfAnyWidth) {
  for (const auto& [rows, columns] :
       {std::pair{0, 3}, {3, 0}, {5000, 1}, {700, 7}, {9, 1000}, {4, 4096}, {2, 9000}})
    expect_rows(rows, columns);
}

TEST_P(OrderSorts, KeepTheFirstOfEachRow) {
  for (const std::size_t k : {0, 1, 16, 300, 2000}) expect_rows(9, 1000, k);
  expect_rows(2, 40'003, 200);
}

TEST_P(OrderSorts, SortSegmentsOfAnyLengths) {
  for (const auto& sizes : {std::vector<Index>{},
                            {0, 0},
                            random_sizes(3000, 0, 20),
                            random_sizes(30, 0, 2000),
                            {3, 20'000, 0, 9}})
    expect_segments(sizes);
}

TEST_P(OrderSorts, TheFirstOfAllPairsNeedNoMatrix) {
  expect_nearest(2, 3, 9001, 5);
  expect_nearest(40, 19, 300, 100);
  EXPECT_LT(cost_of([] { expect_nearest(500, 3, 1000, 5); }).bytes, 500 * 1000);
}

TEST_P(OrderSorts, SkipBytesInWhichAllKeysAgree) {
  // A GPU skips only in larger inputs.
  const std::size_t size =
      context.devices()[0].kind == DeviceKind::gpu ? device_count() << 23 : 100'000;
  const Elements random = numbers(size);
  std::vector<std::uint64_t> launches;
  for (const int mask : {-1, 0x00FF0F00, 0x0F00, 0}) {
    const Elements x =
        tabulate<int>(size, [&](std::size_t i) { return (random[i] * 257 & mask) | 0x11; });
    Elements expected = x;
    std::sort(expected.data(), expected.data() + size, std::greater());
    Vector<int> keys(x);
    launches.push_back(
        cost_of([&] { EXPECT_TRUE(holds(largest_first()(keys), expected)) << mask; }).launches);
    EXPECT_TRUE(holds(largest_first()(affine(keys, 1, 0)), expected)) << mask;
    EXPECT_TRUE(holds(largest_first()(out(keys), keys), expected)) << mask;
  }
  EXPECT_LT(launches[1], launches[0]);
  EXPECT_LT(launches[2], launches[1]);
}

using OrderSortCalls = OnFirstSetup;

TEST_F(OrderSortCalls, ANaNUnderAComparatorDisturbsOnlyItsOwnRow) {
  const Context::Scope use{first_device(1, {.treat_as = DeviceKind::gpu})};
  const Sort<float> less{"bool less(float a, float b) { return a < b; }"};
  std::vector<float> x = fractions(1000);
  for (std::size_t i = 0; i < 500; i += 3) x[i] = NAN;
  const Matrix<float> sorted = less.rows(Matrix<float>(2, 500, x));
  std::sort(x.data() + 500, x.data() + 1000);
  EXPECT_TRUE(std::ranges::equal(sorted.row(1), std::span(x).last(500)));
  EXPECT_TRUE(
      std::ranges::is_permutation(sorted.row(0), std::span(x).first(500), identical<float>));
}

}  // namespace
}  // namespace ossicle::test
