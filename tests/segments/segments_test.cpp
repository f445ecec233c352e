// Segments, and Reduce and Scan on them.

#include <ossicle/rearrange.hpp>

#include "fusion/models.hpp"
#include "segments/ragged.hpp"

namespace ossicle::test {
namespace {

using Elements = std::vector<int>;

struct Huge {
  int first, last;
  std::array<int, 1248> rest;
  bool operator==(const Huge&) const = default;
};

struct Wide {
  std::array<short, 45> s;

  bool operator==(const Wide&) const = default;
};

const Reduce<int(int)>& compose_from_77() {
  static const Reduce<int(int)> reduce{CommonSkeletons().compose.source(), 77};
  return reduce;
}

Elements composed_from_77(Elements x) {
  x.insert(x.begin(), 77);
  return {host::compose(x)};
}

void expect_folds(const std::vector<Index>& sizes) {
  const Ragged ragged(sizes);
  SCOPED_TRACE(testing::Message() << sizes.size() << " segments of " << ragged.elements()
                                  << " elements");
  const Elements x = numbers(ragged.elements());
  const Vector<int> values(x);
  const Scan<int(int)>& composing = CommonSkeletons().composing;
  EXPECT_TRUE(
      holds(compose_from_77().segments(values, ragged.segments), ragged.each(x, composed_from_77)));
  EXPECT_TRUE(holds(CommonSkeletons().sum.segments(values, ragged.segments),
                    ragged.each(x, [](const Elements& own) { return Elements{host::sum(own)}; })));
  EXPECT_TRUE(holds(composing.inclusive_segments(values, ragged.segments),
                    ragged.each(x, [](const Elements& own) { return host::composing(own); })));
  EXPECT_TRUE(holds(composing.exclusive_segments(values, ragged.segments, 5),
                    ragged.each(x, [](const Elements& own) { return host::composing(own, 5); })));
}

SUITE_ON_EVERY_SETUP(SegmentKernelShapes);

TEST_P(SegmentKernelShapes, FoldShortEmptyAndLongSegments) {
  std::vector<Index> sizes = random_sizes(150, 0, 9);
  sizes[70] = 8500;
  expect_folds(sizes);
}

SUITE_ON_EVERY_SETUP(SegmentFolds);

TEST_P(SegmentFolds, KeepTheOrderAtAnyLengths) {
  for (const std::vector<Index>& sizes : {std::vector<Index>{},
                                          {0},
                                          {0, 0, 0},
                                          {1},
                                          {0, 2, 0},
                                          {32, 32},
                                          {200'001},
                                          {1, 100'000, 0, 0, 70'000, 1}}) {
    expect_folds(sizes);
  }
  // These end where shares do.
  for (const Index size : {1, 16, 2048, 8192, 32'768})
    expect_folds(std::vector<Index>(98'304 / size, size));
  expect_folds(random_sizes(9000, 0, 20));
  expect_folds(random_sizes(100, 1, 3000));
  expect_folds(tabulate<Index>(5000, [](std::size_t k) { return 20'000 / (k + 1); }));
}

TEST_P(SegmentFolds, TakeEveryDistributionAndWorkInPlace) {
  const Ragged ragged(random_sizes(70, 1, 2000));
  const Elements x = numbers(ragged.elements());
  for (const Distribution& distribution : distributions()) {
    SCOPED_TRACE(describe(distribution));
    Vector<int> totals(x), running(x);
    totals.distribute(distribution);
    running.distribute(distribution);
    compose_from_77().segments(out(totals), totals, ragged.segments);
    composing.inclusive_segments(out(running), running, ragged.segments);
    EXPECT_TRUE(holds(totals, ragged.each(x, composed_from_77)));
    EXPECT_TRUE(
        holds(running, ragged.each(x, [](const Elements& own) { return host::composing(own); })));
  }
}

TEST_P(SegmentFolds, ASparseProductStoresOnlyItsResult) {
  const Ragged rows(random_sizes(3000, 1, 100));
  const Elements entries = numbers(rows.elements()), x = numbers(500, 2);
  const Elements places = tabulate<int>(entries.size(), [](std::size_t i) { return i * 7 % 500; });
  const Vector<int> values(entries), columns(places), table(x);
  const Elements terms = host::subtract(
      entries, tabulate<int>(places.size(), [&](std::size_t i) { return x[places[i]]; }));
  const Elements expected = host::affine(
      rows.each(terms, [](const Elements& own) { return Elements{host::sum(own)}; }), 3, 1);
  const auto product = [&] {
    EXPECT_TRUE(
        holds(affine(sum.segments(subtract(values, ossicle::gather(table, columns)), rows.segments),
                     3, 1),
              expected));
  };
  product();
  EXPECT_LT(cost_of(product).bytes, entries.size());
}

TEST_P(SegmentFolds, TakeLargeStructs) {
  static const Reduce<Wide(Wide)> ends{R"(
    typedef struct { short s[45]; } Wide;
    Wide ends(Wide a, Wide b) { a.s[44] = b.s[44]; return a; })"};
  const Ragged ragged(random_sizes(40, 1, 900));
  const auto x = tabulate<Wide>(ragged.elements(), [](std::size_t i) {
    Wide wide{};
    wide.s.fill(static_cast<short>(i));
    return wide;
  });
  EXPECT_TRUE(holds(ends.segments(Vector<Wide>(x), ragged.segments),
                    ragged.each(x, [](std::vector<Wide> own) {
                      own[0].s[44] = own.back().s[44];
                      return std::vector{own[0]};
                    })));
}

TEST_P(SegmentFolds, TakeStructsOfThousandsOfBytes) {
  static const Reduce<Huge(Huge)> ends{R"(
    typedef struct { int first, last, rest[1248]; } Huge;
    Huge ends(Huge a, Huge b) { a.last = b.last; return a; })"};
  const auto huge = [](int first, int last) { return Huge{first, last, {}}; };
  const Vector<Huge> x(tabulate<Huge>(50, [&](int i) { return huge(i, i); }));
  EXPECT_TRUE(holds(ends.segments(x, Segments{0, 2, 50}), {huge(0, 1), huge(2, 49)}));
}

TEST_P(SegmentFolds, PassOnTheDistributionWhateverTheData) {
  const Distribution last = Distribution::single(Context::current().devices().size() - 1);
  Vector<int> x(tabulate<int>(30'000, std::identity()));
  x.distribute(last);
  const Sort<int> ascending;
  for (const Segments& segments : {Segments{0, 2, 30'000}, Segments{0, 0, 30'000}}) {
    EXPECT_TRUE(compose_from_77().segments(x, segments).distribution() == last);
    EXPECT_TRUE(ascending.segments(x, segments).distribution() == last);
  }
  for (const std::size_t bins : {5, 30'000})
    EXPECT_TRUE(compose_from_77().by_index(x, x, bins).distribution() == last);
  EXPECT_TRUE(std::get<1>(ascending.join(x, x)).distribution() == last);
  EXPECT_TRUE(std::get<0>(anchors().has_bit.by_key(x, x, 1)).distribution() == last);
}

TEST_P(SegmentFolds, GiveOwnersAndPlaces) {
  for (const std::size_t least : {0, 1}) {
    const std::vector<Index> sizes = random_sizes(300, least, 70);
    const Ragged ragged(sizes);
    std::vector<Index> owners, places;
    for (Index k = 0; k < std::ssize(sizes); ++k) {
      for (Index place = 0; place < sizes[k]; ++place) {
        owners.push_back(k);
        places.push_back(place);
      }
    }
    EXPECT_EQ(ragged.segments.size(), sizes.size());
    EXPECT_EQ(ragged.segments.elements(), owners.size());
    EXPECT_TRUE(holds(ragged.segments.owners(), owners));
    EXPECT_TRUE(holds(ragged.segments.places(), places));
    EXPECT_TRUE(holds(ragged.segments.sizes(), sizes));
    EXPECT_TRUE(holds(ragged.segments.offsets(), ragged.offsets));
  }
}

using SegmentCalls = OnFirstSetup;

TEST_F(SegmentCalls, DoNotFollowTheirOffsets) {
  Vector<std::uint8_t> offsets{0, 2, 3};
  const Segments segments{offsets};
  offsets[1] = 0;
  EXPECT_TRUE(holds(sum.segments(Vector<int>{1, 2, 4}, segments), {3, 4}));
  EXPECT_TRUE(holds(sum.segments(Vector<int>{1, 2}, Segments{indices(3)}), {1, 2}));
}

TEST_F(SegmentCalls, RefuseBadOffsetsAndSizes) {
  EXPECT_TRUE(throws<ArgumentError>([] { const Segments none{Vector<int>()}; }, {"no offsets"}));
  EXPECT_TRUE(throws<ArgumentError>([] { const Segments late{1, 2}; }, {"first offset is 1"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [] {
        const Segments back{0, 5, 3, -1};
      },
      {"offset 3", "position 2", "the 5"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [] {
        Segments::of_sizes({4, -2});
      },
      {"position 1", "-2", "negative"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [] {
        Segments::of_sizes({INT64_MAX, 1});
      },
      {"position 1", "too large"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [] {
        const Segments far{Vector<std::uint64_t>{0, 1UL << 63}};
      },
      {"9223372036854775808, which is too large"}));
  EXPECT_TRUE(throws<OutOfMemory>([] { Segments::of_sizes({Index{1} << 60}); }));
}

TEST_F(SegmentCalls, RefuseWhatDoesNotFitAndKeepTheOutput) {
  const Segments segments{0, 2, 2, 3};
  Vector<int> result{9};
  EXPECT_TRUE(throws<ArgumentError>([&] { sum.segments(out(result), Vector<int>(4), segments); },
                                    {"3 elements", "has 4"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [&] { composing.inclusive_segments(out(result), Vector<int>(2), segments); }, {"has 2"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [&] { compose.segments(out(result), Vector<int>(3), segments); }, {"segment 1 is empty"}));
  EXPECT_TRUE(holds(result, {9}));
}

TEST_F(SegmentCalls, AFloatSumDoesNotStall) {
  constexpr Index size = Index{1} << 25;
  EXPECT_TRUE(holds(float_sum.segments(Vector<float>(size, 1.0F), Segments{0, size}), {0x1p25F}));
}

}  // namespace
}  // namespace ossicle::test
