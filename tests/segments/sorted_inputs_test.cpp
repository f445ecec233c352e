// Bounds, merges, set operations and joins.

#include "segments/order.hpp"

namespace ossicle::test {
namespace {

using Elements = std::vector<int>;

/// With about this many different keys.
Elements sorted(std::size_t size, int keys, std::uint64_t seed) {
  Elements x = numbers(size, seed);
  for (int& v : x) v %= keys * 512;
  return host::first_coarse(x);
}

template <class Algorithm>
Elements combined(const Elements& a, const Elements& b, const Algorithm& algorithm) {
  Elements all;
  algorithm(a, b, std::back_inserter(all), host::coarse);
  return all;
}

void expect_merges(const Elements& a, const Elements& b) {
  SCOPED_TRACE(testing::Message() << a.size() << " and " << b.size());
  const Vector<int> x(a), y(b);
  EXPECT_TRUE(holds(coarse().merge(x, y), combined(a, b, std::ranges::merge)));
  EXPECT_TRUE(holds(coarse().set_union(x, y), combined(a, b, std::ranges::set_union)));
  EXPECT_TRUE(
      holds(coarse().set_intersection(x, y), combined(a, b, std::ranges::set_intersection)));
  EXPECT_TRUE(holds(coarse().set_difference(x, y), combined(a, b, std::ranges::set_difference)));
  EXPECT_TRUE(holds(coarse().set_symmetric_difference(x, y),
                    combined(a, b, std::ranges::set_symmetric_difference)));
}

void expect_bounds(const Elements& table, const Elements& queries) {
  const Vector<int> x(table), y(queries);
  const auto bounds = [&](const auto& search) {
    return tabulate<Index>(queries.size(), [&](std::size_t i) {
      return search(table, queries[i], host::coarse) - table.begin();
    });
  };
  EXPECT_TRUE(holds(coarse().lower_bound(x, y), bounds(std::ranges::lower_bound))) << table.size();
  EXPECT_TRUE(holds(coarse().upper_bound(x, y), bounds(std::ranges::upper_bound))) << table.size();
}

SUITE_ON_EVERY_SETUP(OrderPairKernelShapes);

TEST_P(OrderPairKernelShapes, MergeAndSearch) {
  const Elements a = sorted(2500, 900, 1), b = sorted(1700, 900, 2);
  const Vector<int> x(a), y(b);
  EXPECT_TRUE(holds(coarse().merge(x, y), combined(a, b, std::ranges::merge)));
  EXPECT_TRUE(holds(coarse().set_union(x, y), combined(a, b, std::ranges::set_union)));
  expect_bounds(a, numbers(50));
}

SUITE_ON_EVERY_SETUP(OrderPairs);

TEST_P(OrderPairs, MergeAsTheStandardLibraryDoes) {
  for (const auto& [a, b] : {std::pair{0, 0}, {0, 5}, {1, 0}, {3, 40'000}, {30'001, 20'000}}) {
    for (const int keys : {1, 2000}) expect_merges(sorted(a, keys, 1), sorted(b, keys, 2));
  }
  const Elements odd = tabulate<int>(20'000, [](std::size_t i) { return i * 2048 + 1024; });
  expect_merges(odd, tabulate<int>(30'000, [](std::size_t i) { return i * 3072; }));
}

TEST_P(OrderPairs, MergeByKeyMovesTheValues) {
  const Elements a = sorted(9000, 300, 1), b = sorted(12'000, 300, 2),
                 all = combined(a, b, std::ranges::merge);
  const Vector<int> x(a), y(b);
  const auto [keys, values] = coarse().merge_by_key(x, affine(x, 3, 1), y, affine(y, 3, 1));
  EXPECT_TRUE(holds(keys, all));
  EXPECT_TRUE(holds(values, host::affine(all, 3, 1)));
}

TEST_P(OrderPairs, FindBounds) {
  for (const std::size_t size : {0, 1, 2, 1024, 40'001})
    expect_bounds(sorted(size, 1500, 3), numbers(size == 2 ? 0 : 5001));
}

TEST_P(OrderPairs, JoinGivesAllEqualPairsInOrder) {
  for (const auto& [first, second, keys] :
       {std::tuple{0, 3, 5}, {3, 0, 5}, {300, 200, 1}, {900, 700, 1000}}) {
    const Elements a = sorted(first, keys, 1), b = sorted(second, keys, 2);
    std::vector<Index> lefts, rights;
    for (Index i = 0; i < first; ++i) {
      for (Index j = 0; j < second; ++j) {
        if (a[i] >> 10 != b[j] >> 10) continue;
        lefts.push_back(i);
        rights.push_back(j);
      }
    }
    const auto [left, right] = coarse().join(Vector<int>(a), Vector<int>(b));
    EXPECT_TRUE(holds(left, lefts));
    EXPECT_TRUE(holds(right, rights));
  }
}

TEST_P(OrderPairs, NameTheFirstElementThatIsOutOfOrder) {
  const Elements good = tabulate<int>(20'000, [](std::size_t i) { return i * 1024; });
  // A tile of the merge ends at 1,920 of each, or at 8,192.
  for (const std::size_t place : {1, 1920, 8192, 16'384, 19'999}) {
    Elements bad = good;
    bad[place] = bad[place - 1] - 1;
    const std::string position = "position " + std::to_string(place) + " ";
    const Vector<int> x(good), y(bad);
    Vector<int> result{9};
    EXPECT_TRUE(throws<ArgumentError>([&] { coarse().merge(out(result), x, y); },
                                      {"second input is not sorted", position}));
    EXPECT_TRUE(throws<ArgumentError>([&] { coarse().set_union(out(result), y, x); },
                                      {"first input", position}));
    EXPECT_TRUE(
        throws<ArgumentError>([&] { coarse().lower_bound(y, x); }, {"not sorted", position}));
    EXPECT_TRUE(throws<ArgumentError>([&] { coarse().join(y, x); }, {"first input", position}));
    EXPECT_TRUE(holds(result, {9}));
  }
  const Vector<int> random(numbers(50'000));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { coarse().set_difference(random, random); }, {"not sorted"}));
}

TEST_P(OrderPairs, AMistakeKeepsWhatAComparatorWouldWrite) {
  const Sort<int> noting{"bool f(int a, int b, global int* seen) { seen[0] = 1; return a < b; }"};
  const Vector<int> bad{3, 1}, good{1, 2};
  Vector<int> seen{0};
  EXPECT_TRUE(throws<ArgumentError>([&] { noting.set_union(good, bad, out(seen)); }, {"second"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { noting.lower_bound(bad, good, out(seen)); }, {"sorted"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { noting.join(good, bad, out(seen)); }, {"second"}));
  EXPECT_TRUE(holds(seen, {0}));
  EXPECT_TRUE(holds(noting.merge(good, good, out(seen)), {1, 1, 2, 2}));
  EXPECT_TRUE(holds(seen, {1}));

  Vector<int> written{5, 6};
  EXPECT_TRUE(holds(std::get<1>(noting.join(written, written, out(written))), {0, 1}));
  EXPECT_TRUE(holds(written, {1, 6}));
}

using OrderPairCalls = OnFirstSetup;

TEST_F(OrderPairCalls, NaNsComeLastAndEqualEachOther) {
  const Sort<float> ascending;
  Vector<float> a{-0.0F, 1, NAN};
  const Vector<float> b{0, NAN, NAN};
  EXPECT_TRUE(holds(ascending.lower_bound(a, Matrix<float>{{0, NAN}}), {0, 2}));
  EXPECT_TRUE(holds(ascending.set_union(out(a), a, b), {-0.0F, 1, NAN, NAN}));
}

TEST_F(OrderPairCalls, RefuseValuesAndOutputsOfOtherSizes) {
  const Vector<int> x{1, 2};
  Vector<int> room(5, 7);
  EXPECT_TRUE(throws<ArgumentError>([&] { coarse().merge_by_key(x, x, x, room); },
                                    {"2 keys, but 5 values"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { coarse().set_union(out(room.slice(0, 3)), x, x); },
                                    {"slice of 3"}));
  coarse().merge(out(room.slice(1, 4)), x, x);
  EXPECT_TRUE(holds(room, {7, 1, 2, 1, 2}));
}

}  // namespace
}  // namespace ossicle::test
