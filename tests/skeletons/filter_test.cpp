
#include "support/support.hpp"

namespace ossicle::test {
namespace {

struct Point {
  char tag;
  float3 place;
  short pair[2];

  bool operator==(const Point& other) const {
    return tag == other.tag && place.x == other.place.x && place.y == other.place.y &&
           place.z == other.place.z && std::ranges::equal(pair, other.pair);
  }
};
OSSICLE_STRUCT(Point, tag, place, pair)

struct Page {
  int words[256];

  bool operator==(const Page&) const = default;
};
OSSICLE_STRUCT(Page, words)

struct Triple {
  int a, b, c;

  bool operator==(const Triple&) const = default;
};
OSSICLE_STRUCT(Triple, a, b, c)

struct Undescribed {
  int hidden;
};

/// `below(x, limit)` keeps the elements that are less.
const Filter<int>& below() {
  static const Filter<int> filter{"bool func(int v, int limit) { return v < limit; }"};
  return filter;
}

template <class T, class Predicate>
std::vector<T> kept_if(const std::vector<T>& all, const Predicate& predicate) {
  std::vector<T> kept;
  std::ranges::copy_if(all, std::back_inserter(kept), predicate);
  return kept;
}

std::vector<int> those_below(const std::vector<int>& all, int limit) {
  return kept_if(all, [limit](int v) { return v < limit; });
}

std::vector<int> those_from(const std::vector<int>& all, int limit) {
  return kept_if(all, [limit](int v) { return v >= limit; });
}

template <class T, class Same = std::equal_to<>>
std::vector<T> without_repeats(std::vector<T> all, const Same& same = {}) {
  all.erase(std::unique(all.begin(), all.end(), same), all.end());
  return all;
}

/// Runs of about this length.
std::vector<int> runs(std::size_t size, std::size_t length, std::uint64_t seed = 1) {
  Random random(seed);
  int value = 0;
  return tabulate<int>(size, [&](std::size_t) {
    return random.below(length) == 0 ? value = random.number() : value;
  });
}

// None, about 1%, half, 99% and all of `numbers`.
constexpr std::array limits{-2'000'000, -980'000, 0, 980'000, 2'000'000};

SUITE_ON_EVERY_SETUP(Filters);
class FilterCalls : public OnFirstSetup {};

TEST_P(Filters, KeepTheOrderAtAnySizeAndShare) {
  for (const std::size_t size : awkward_sizes()) {
    const std::vector<int> data = numbers(size);
    const Vector<int> x(data);
    for (const int limit : limits) {
      ASSERT_TRUE(holds(below()(x, limit), those_below(data, limit))) << size << ' ' << limit;
    }
  }
}

TEST_P(Filters, TakeEveryDistribution) {
  const std::vector<int> data = runs(20'011, 3000);
  for (const Distribution& distribution : distributions()) {
    SCOPED_TRACE(describe(distribution));
    Vector<int> x(data);
    x.distribute(distribution);
    EXPECT_TRUE(holds(affine(below()(x, 0), 2, 1), host::affine(those_below(data, 0), 2, 1)));
    EXPECT_TRUE(holds(unique(x), without_repeats(data)));
  }
}

TEST_P(Filters, WorkInPlace) {
  const std::vector<int> data = runs(1'000'003, 2);
  Vector<int> x = on_devices(data);
  const Vector<int> deferred = affine(x, 2, 1);
  EXPECT_EQ(&below()(out(x), x, 500'000), &x);
  EXPECT_EQ(&unique(out(x), x), &x);
  Vector<int> rest{7};
  below().partition(out(x), out(rest), x, 0);
  const std::vector<int> before = without_repeats(those_below(data, 500'000));
  EXPECT_TRUE(holds(x, those_below(before, 0)));
  EXPECT_TRUE(holds(rest, those_from(before, 0)));
  EXPECT_TRUE(holds(deferred, host::affine(data, 2, 1)));
}

TEST_P(Filters, ReadAndWriteSlices) {
  const std::vector<int> data = numbers(30'001);
  const std::vector<int> kept = those_below({data.begin() + 1, data.end()}, 0);
  Vector<int> x = on_devices(data);
  auto target = x.slice(3, kept.size());
  below()(out(target), x.slice(1, 30'000), 0);
  std::vector<int> expected = data;
  std::ranges::copy(kept, expected.begin() + 3);
  EXPECT_TRUE(holds(x, expected));
}

TEST_P(Filters, CallThePredicateOnceAnElement) {
  const Filter<Index> thirds{
      "bool func(Index i, __global int* calls) { ++calls[i]; return i % 3; }"};
  Vector<int> calls(40'001);
  calls.distribute(Distribution::copy(std::plus<int>(), 0));
  const auto [kept, rest] = thirds.partition(indices(calls.size()), out(calls));
  EXPECT_TRUE(holds(calls, std::vector<int>(calls.size(), 1)));
  EXPECT_TRUE(holds(kept, tabulate<Index>(26'667, [](std::size_t k) { return k + k / 2 + 1; })));
  EXPECT_TRUE(holds(rest, tabulate<Index>(13'334, [](std::size_t k) { return 3 * k; })));
}

TEST_P(Filters, FuseTheirInput) {
  const std::vector<int> data = runs(50'021, 5);
  const Vector<int> x = on_devices(data);
  start_counting();
  below()(x, 7);
  const std::uint64_t launches = context.stats().launches;
  start_counting();
  const Vector<int> kept = below()(affine(x, 3, 1), 7);
  EXPECT_EQ(context.stats().launches, launches);
  EXPECT_TRUE(holds(kept, those_below(host::affine(data, 3, 1), 7)));
}

TEST_P(Filters, LeaveTheElementsOnTheDevices) {
  const Vector<int> x = on_devices(numbers(1'000'000));
  start_counting();
  const Vector<int> few = below()(x, limits[1]);
  context.finish();
  EXPECT_LT(bytes_moved(context.stats()), few.size() * sizeof(int) / 2);
  EXPECT_LT(few.capacity(), 4 * few.size());
}

TEST_P(Filters, BuildNothingForANewSizeOrValue) {
  const auto use = [](std::size_t size, int limit) {
    const Vector<int> x(numbers(size));
    const auto [kept, rest] = below().partition(x, limit);
    EXPECT_EQ(kept.size() + rest.size(), size);
    EXPECT_GT(unique(x).size(), 0U);
  };
  use(1000, 0);
  start_counting();
  for (const std::size_t size : {1, 100, 300'000}) use(size, static_cast<int>(size));
  EXPECT_EQ(new_programs(context.stats()), 0);
}

TEST_P(Filters, MoveBytesAndKilobytes) {
  const std::vector<int> data = runs(70'001, 2);
  const auto bytes = tabulate<uchar>(data.size(), [&](std::size_t i) { return data[i]; });
  EXPECT_TRUE(holds(unique(Vector<uchar>::borrow(bytes.data() + 1, 70'000)),
                    without_repeats<uchar>({bytes.begin() + 1, bytes.end()})));
  EXPECT_TRUE(holds(unique(Vector<uchar>(bytes)), without_repeats(bytes)));

  const auto pages = tabulate<Page>(301, [&](std::size_t i) {
    Page page{};
    page.words[data[i] & 255] = data[i];
    return page;
  });
  EXPECT_TRUE(holds(unique(Vector<Page>(pages)), without_repeats(pages)));
}

TEST_P(Filters, WorkInSmallGroups) {
  for (const std::size_t limit : {1, 12, 64}) {
    const Context::Scope use{same_devices({.max_work_group_size = limit})};
    for (const std::size_t size : {1, 33, 129, 257, 4097}) {
      const std::vector<int> data = numbers(size);
      EXPECT_TRUE(holds(below()(Vector<int>(data), 0), those_below(data, 0)))
          << size << ' ' << limit;
    }
  }
}

TEST_P(Filters, AgreeWithTheStandardLibraryOnOneToFourDevices) {
  Random random(device_count());
  for (std::size_t devices = 1; devices <= 4; ++devices) {
    const Context::Scope use{first_device(devices)};
    for (int round = 0; round < 8; ++round) {
      const std::size_t size = random.below(std::size_t{4} << random.below(16));
      const std::vector<int> data = runs(size, std::size_t{1} << random.below(16), random.bits());
      const int limit = random.number();
      Vector<int> x(data);
      x.distribute(Distribution::block(tabulate<double>(
          devices, [&](std::size_t d) { return random.below(5) + (d == 0 ? 1 : 0); })));
      SCOPED_TRACE(testing::Message() << devices << " devices, round " << round);
      const auto [kept, rest] = below().partition(x, limit);
      EXPECT_TRUE(holds(kept, those_below(data, limit)));
      EXPECT_TRUE(holds(rest, those_from(data, limit)));
      EXPECT_TRUE(holds(unique(x), without_repeats(data)));
    }
  }
}

TEST_F(FilterCalls, UniqueTakesAFunctionAndAFusedInputAcrossDevices) {
  const Context::Scope use{first_device(3)};
  const Unique<int> steps{
      "bool func(int previous, int v, int step) { return previous / step == v / step; }"};
  for (const int step : {1, 10, 4000, 100'000}) {
    const auto same = [step](int a, int b) { return a / step == b / step; };
    EXPECT_TRUE(holds(steps(position(indices(3001), 3), step),
                      without_repeats(host::position(3001, 3), same)));
  }
}

TEST_F(FilterCalls, UniqueComparesMembersAndNotPadding) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  Vector<Point> points(8, unfilled);
  for (std::size_t i = 0; i < points.size(); ++i) {
    Point& point = points[i];
    std::fill_n(reinterpret_cast<unsigned char*>(&point), sizeof point, i);
    point.tag = i < 2 ? 'a' : 'b';
    point.place.x = i == 1 ? -0.0f : 0.0f;
    point.place.y = i < 6 ? 1 : nan;
    point.place.z = i < 3 ? 2 : 3;
    point.pair[0] = 4;
    point.pair[1] = i < 5 ? 5 : 6;
  }
  const Vector<Point> firsts = unique(points);
  ASSERT_EQ(firsts.size(), 6);
  for (std::size_t k = 0; k < 4; ++k) EXPECT_EQ(firsts[k], (points[std::array{0, 2, 3, 5}[k]]));
  EXPECT_TRUE(std::isnan(firsts[4].place.y));
}

TEST_F(FilterCalls, ElementsNeedNotDivideAWord) {
  const std::vector<int> data = runs(40'003, 2);
  const auto triples = tabulate<Triple>(data.size(), [&](std::size_t i) {
    return Triple{1, static_cast<int>(i / 9), data[i]};
  });
  EXPECT_TRUE(holds(unique(Vector<Triple>(triples)), without_repeats(triples)));
}

TEST_F(FilterCalls, AnExpensiveInputWithANameIsStoredWhole) {
  const Map<int(int)> slow{
      "int func(int v, int n) { for (int k = 0; k < n; ++k) v += k; return v; }"};
  const std::vector<int> data = numbers(30'001);
  const Vector<int> named = slow(Vector<int>(data), 4);
  EXPECT_TRUE(holds(below()(named, 0), those_below(host::affine(data, 1, 6), 0)));
  start_counting();
  EXPECT_TRUE(holds(named, host::affine(data, 1, 6)));
  EXPECT_EQ(context.stats().launches, 0);
}

TEST_F(FilterCalls, AMatrixGivesAVector) {
  const std::vector<int> data = numbers(35);
  Matrix<int> m(5, 7);
  std::ranges::copy(data, m.begin());
  const Vector<int> kept = below()(m, 0);
  EXPECT_TRUE(holds(kept, those_below(data, 0)));
}

TEST_F(FilterCalls, TheResultCanGrow) {
  Vector<int> x{5, -1, 6, -2};
  below()(out(x), x, 0);
  x.push_back(9);
  x.resize(5);
  EXPECT_TRUE(holds(x, {-1, -2, 9, 0, 0}));
}

TEST_F(FilterCalls, BorrowedMemoryMustFitTheResult) {
  const Vector<int> x{5, -1, 6, -2};
  std::vector<int> memory{7, 7};
  Vector<int> borrowed = Vector<int>::borrow(memory);
  Vector<int> kept{8};
  EXPECT_TRUE(throws<ArgumentError>([&] { below().partition(out(kept), out(borrowed), x, 6); },
                                    {"Filter", "borrows"}));
  EXPECT_TRUE(holds(kept, {8}));
  EXPECT_EQ(memory, (std::vector{7, 7}));
  below()(out(borrowed), x, 0);
  EXPECT_EQ(memory, (std::vector{-1, -2}));
}

TEST_F(FilterCalls, OnlyTheResultHasToFitInMemory) {
  const Filter<Index> first{"bool func(Index i) { return i < 3; }"};
  const Context::Scope use{same_devices({.max_memory = 1 << 20})};
  EXPECT_TRUE(holds(first(indices(1 << 18)), {0, 1, 2}));
}

TEST_F(FilterCalls, MistakesAreNamed) {
  EXPECT_TRUE(throws<SourceError>([] { Filter<int>{"float func(int v) { return v; }"}; },
                                  {"Filter", "bool", "float"}));
  EXPECT_TRUE(throws<SourceError>(
      [] { Filter<int>{"bool func(int v) { return get_local_id(0); }"}; }, {"work-item"}));
  EXPECT_TRUE(
      throws<SourceError>([] { Unique<Undescribed>(); }, {"Undescribed", "OSSICLE_STRUCT"}));
  Vector<int> x{1, 2};
  EXPECT_TRUE(throws<ArgumentError>([&] { below()(out(x), x); }, {"limit"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { below().partition(out(x), out(x), x, 2); }, {"twice"}));
  EXPECT_TRUE(holds(x, {1, 2}));
}

SUITE_ON_EVERY_SETUP(FilterKernelShapes);

TEST_P(FilterKernelShapes, StretchesThatKeepFewOrNearlyAll) {
  const std::vector<int> data = tabulate<int>(3 * 4096 + 77, [](std::size_t i) {
    const bool is_rare = i % 37 == 0 || i % 4096 == 4095;
    return (is_rare == (i < 4096 || i > 8192) ? -1 : 1) * static_cast<int>(i + 1);
  });
  const auto [kept, rest] = below().partition(Vector<int>(data), 0);
  EXPECT_TRUE(holds(kept, those_below(data, 0)));
  EXPECT_TRUE(holds(rest, those_from(data, 0)));
}

TEST_P(FilterKernelShapes, PartitionAndUnique) {
  for (const std::size_t size : {2, 257, 4501}) {
    const std::vector<int> data = runs(size, 3);
    const Vector<int> x(data);
    const auto [kept, rest] = below().partition(x, 900'000);
    EXPECT_TRUE(holds(kept, those_below(data, 900'000)));
    EXPECT_TRUE(holds(rest, those_from(data, 900'000)));
    EXPECT_TRUE(holds(unique(x), without_repeats(data)));
  }
}

}  // namespace
}  // namespace ossicle::test
