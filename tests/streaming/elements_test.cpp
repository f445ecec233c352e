// Skeletons on Vectors that do not fit, against plain loops.

#include <numeric>

#include <ossicle/segments.hpp>

#include "streaming/streaming.hpp"

namespace ossicle::test {
namespace {

class StreamedElements : public OnSmallDevices {
 protected:
  const Filter<int> below{"bool func(int v, int limit) { return v < limit; }"};
  const Sort<int> ascending;

  static std::vector<int> kept(std::vector<int> all, int limit, bool are_below = true) {
    std::erase_if(all, [&](int v) { return (v < limit) != are_below; });
    return all;
  }
};
INSTANTIATE_TEST_SUITE_P(, StreamedElements, testing::ValuesIn(device_setups()), setup_name);

TEST_P(StreamedElements, AFusedGroupCrossesTheBusOnce) {
  const std::vector<int> mapped = host::affine(data, 3, 1);
  expect_trips(1.01, 1.01, [&] { EXPECT_TRUE(holds(affine(x, 3, 1), mapped)); });
  expect_trips(1.01, 0.01, [&] {
    const Scalar<int> total = sum(affine(x, 3, 1)), ordered = compose(x);
    EXPECT_EQ(total.value(), host::sum(mapped));
    EXPECT_EQ(ordered.value(), host::compose(data));
  });
  expect_trips(1.01, 0.01, [&] {
    EXPECT_EQ(compose(subtract(composing.inclusive(x), x)).value(),
              host::compose(host::subtract(host::composing(data), data)));
  });
}

TEST_P(StreamedElements, TheBitsOfATotalDoNotDependOnEarlierBuilds) {
  const Vector<float> a(fractions(size, 1)), b(fractions(size, 2));
  const auto total = [&] {
    Vector<float> y = multiply(a, b);
    for (int step = 0; step < 5; ++step) y = multiply(y, step % 2 == 0 ? a : b);
    return float_sum(y).value();
  };
  const float first = total();
  for (int run = 0; run < 3; ++run) EXPECT_EQ(total(), first);
}

TEST_P(StreamedElements, InPlaceOnSlicesAndOnBorrowedMemory) {
  Vector<int> y = x;
  expect_trips(1.01, 1.01, [&] { composing.exclusive(out(y), y, 5); });
  std::vector<int> expected = host::composing(data, 5);
  EXPECT_TRUE(holds(y, expected));

  affine(out(y.slice(1, size - 1)), y.slice(0, size - 1), 1, 0);
  std::shift_right(expected.begin(), expected.end(), 1);
  expected[0] = expected[1];
  EXPECT_TRUE(holds(y, expected));

  std::vector<int> own = data;
  Vector<int> borrowed = Vector<int>::borrow(own);
  affine(out(borrowed), borrowed, 2, 7);
  EXPECT_TRUE(own == host::affine(data, 2, 7));
}

TEST_P(StreamedElements, Filters) {
  expect_trips(1.05, 0.55, [&] {
    EXPECT_TRUE(holds(affine(below(x, 0), 2, 1), host::affine(kept(data, 0), 2, 1)));
  });
  EXPECT_TRUE(holds(below(x, -999'000), kept(data, -999'000)));
  EXPECT_TRUE(holds(below(x, -2'000'000), {}));
  const auto [low, high] = below.partition(x, 500);
  EXPECT_TRUE(holds(low, kept(data, 500)));
  EXPECT_TRUE(holds(high, kept(data, 500, false)));

  const Vector<int> stored = below(x, 7);
  EXPECT_EQ(sum(stored).value(), host::sum(kept(data, 7)));
  EXPECT_TRUE(holds(stored, kept(data, 7)));

  std::vector<int> runs =
      tabulate<int>(size, [&](std::size_t i) { return i < size / 2 ? i / 100'000 : data[i] % 2; });
  const Vector<int> repeats(runs);
  runs.erase(std::ranges::unique(runs).begin(), runs.end());
  EXPECT_TRUE(holds(unique(repeats), runs));
}

TEST_P(StreamedElements, Histograms) {
  const Histogram<int> low_bits{"int func(int v, int mask) { return v & mask; }"};
  for (const int bins : {8, 4096}) {
    std::vector<std::uint64_t> counts(bins);
    std::vector<std::int64_t> sums(bins);
    for (const int v : data) {
      ++counts[v & (bins - 1)];
      sums[v & (bins - 1)] += v;
    }
    expect_trips(1.05, 0.1, [&] {
      const Vector<std::uint64_t> found = low_bits(x, bins, bins - 1);
      const Scalar<int> total = compose(x);
      EXPECT_TRUE(holds(found, counts));
      EXPECT_EQ(total.value(), host::compose(data));
    });
    EXPECT_TRUE(holds(low_bits.weighted(x, x, bins, bins - 1), sums));
  }
}

TEST_P(StreamedElements, SegmentsOfAnyLength) {
  Random random(3);
  std::vector<Index> offsets{0};
  while (offsets.back() < Index{size}) {
    const std::size_t length = offsets.size() % 1000 == 0 ? 70'000 : random.below(60);
    offsets.push_back(std::min<Index>(offsets.back() + static_cast<Index>(length), size));
  }
  std::vector<int> totals, running, sorted;
  for (std::size_t k = 1; k < offsets.size(); ++k) {
    std::vector<int> own(data.begin() + offsets[k - 1], data.begin() + offsets[k]);
    totals.push_back(host::sum(own));
    if (!own.empty()) std::ranges::copy(host::composing(own), std::back_inserter(running));
    std::ranges::sort(own);
    sorted.insert(sorted.end(), own.begin(), own.end());
  }
  const Segments segments{Vector<Index>(offsets)};
  expect_trips(1.2, 0.1, [&] { EXPECT_TRUE(holds(sum.segments(x, segments), totals)); });
  EXPECT_TRUE(holds(composing.inclusive_segments(x, segments), running));
  offsets.resize(2500);
  sorted.resize(offsets.back());
  EXPECT_TRUE(holds(ascending.segments(x.slice(0, sorted.size()), Segments(Vector<Index>(offsets))),
                    sorted));
}

TEST_P(StreamedElements, GroupsKeepTheirOrder) {
  for (const std::size_t count : {6, 16'400}) {
    const std::vector<int> bins =
        tabulate<int>(size, [&](std::size_t i) { return i * 7919 % (count + 1); });
    std::vector<std::vector<int>> groups(count + 1);
    for (std::size_t i = 0; i < size; ++i) groups[bins[i]].push_back(data[i]);
    EXPECT_TRUE(
        holds(compose.by_index(Vector<int>(bins), x, count),
              tabulate<int>(count, [&](std::size_t k) { return host::compose(groups[k]); })));
  }
  const auto [keys, totals] = compose.by_key(
      Vector<int>(tabulate<int>(size, [](std::size_t i) { return i / 400'000; })), x);
  EXPECT_TRUE(holds(keys, {0, 1}));
  EXPECT_TRUE(holds(totals, {host::compose({data.begin(), data.begin() + 400'000}),
                             host::compose({data.begin() + 400'000, data.end()})}));
}

TEST_P(StreamedElements, ASortCrossesTheBusTwice) {
  std::vector<int> sorted = data;
  std::ranges::sort(sorted);
  // With chunks this small, the keys around the cuts between them add half a trip.
  expect_trips(2.6, 2.1, [&] { EXPECT_TRUE(holds(ascending(x), sorted)); });
  for (const std::size_t k : {1, 100, 200'000}) {
    EXPECT_TRUE(holds(ascending.top(x, k), {sorted.data(), sorted.data() + k}));
  }
}

TEST_P(StreamedElements, ASortIsStable) {
  const Sort<int> by_bits{"bool func(int a, int b, int mask) { return (a & mask) < (b & mask); }"};
  std::vector<int> order(size / 2);
  std::iota(order.begin(), order.end(), 0);
  Vector<int> keys(x.slice(0, order.size())), values(order);
  std::ranges::stable_sort(order, {}, [&](int i) { return data[i] & 3; });
  by_bits.by_key(out(keys), out(values), keys, values, 3);
  EXPECT_TRUE(holds(values, order));
  EXPECT_TRUE(
      holds(keys, tabulate<int>(order.size(), [&](std::size_t i) { return data[order[i]]; })));
}

}  // namespace
}  // namespace ossicle::test
