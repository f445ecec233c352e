#include <map>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

struct Sheet {
  int words[256];
};
OSSICLE_STRUCT(Sheet, words)

/// `shifted(x, bins, first)` puts `first` in bin 0.
const Histogram<int>& shifted(bool repeatable = true) {
  constexpr const char* source = "int func(int v, int first) { return v - first; }";
  static const Histogram<int> exact{source};
  static const Histogram<int> quick{source, {.repeatable = false}};
  return repeatable ? exact : quick;
}

template <class Sum, class Weight>
std::vector<Sum> sums(const std::vector<int>& x, const Weight& weight, std::size_t bins,
                      int first = 0) {
  std::vector<Sum> totals(bins);
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (x[i] >= first && std::cmp_less(x[i] - first, bins)) totals[x[i] - first] += weight(i);
  }
  return totals;
}

std::vector<std::uint64_t> counts(const std::vector<int>& x, std::size_t bins, int first = 0) {
  return sums<std::uint64_t>(
      x, [](std::size_t) { return 1; }, bins, first);
}

/// From -1 to `bins`, so both ends are outside. The last bin gets `hot` in 100 of them besides.
std::vector<int> in_bins(std::size_t size, std::size_t bins, std::size_t hot = 0,
                         std::uint64_t seed = 1) {
  Random random(seed);
  return tabulate<int>(size, [&](std::size_t) {
    return static_cast<int>(random.below(100) < hot ? bins : random.below(bins + 2)) - 1;
  });
}

/// Weights of both signs and many sizes, as multiples of 2^-60 whose sums fit 127 bits.
template <class W>
struct Weights {
  __extension__ using Exact = __int128;

  Weights(std::size_t size, std::uint64_t seed) : exact(size), rounded(size) {
    Random random(seed);
    for (std::size_t i = 0; i < size; ++i) {
      const auto bits = static_cast<std::int64_t>(random.bits());
      exact[i] = (bits >> (64 - std::numeric_limits<W>::digits)) * (Exact{1} << random.below(50));
      rounded[i] = nearest(exact[i]);
    }
  }

  static W nearest(Exact sum) { return std::ldexp(static_cast<W>(sum), -60); }

  std::vector<W> sums_of(const std::vector<int>& x, std::size_t bins) const {
    const auto totals = sums<Exact>(
        x, [this](std::size_t i) { return exact[i]; }, bins);
    return tabulate<W>(bins, [&](std::size_t bin) { return nearest(totals[bin]); });
  }

  std::vector<Exact> exact;
  std::vector<W> rounded;
};

template <class W>
testing::AssertionResult adds_exactly(const std::vector<int>& x, std::size_t bins) {
  const Weights<W> weights(x.size(), bins);
  return holds(shifted().weighted(Vector<int>(x), Vector<W>(weights.rounded), bins, 0),
               weights.sums_of(x, bins));
}

/// Gives each list of weights a bin.
template <class W>
Vector<W> sum_each(const std::vector<std::vector<W>>& lists) {
  Vector<int> x;
  Vector<W> weights;
  for (std::size_t bin = 0; bin < lists.size(); ++bin) {
    x.insert(x.end(), lists[bin].size(), static_cast<int>(bin));
    weights.insert(weights.end(), lists[bin].begin(), lists[bin].end());
  }
  return shifted().weighted(x, weights, lists.size(), 0);
}

template <class W>
void expect_extremes_to_add_up() {
  using Limits = std::numeric_limits<W>;
  const W most = Limits::max();
  const W least = Limits::denorm_min();
  const W infinity = Limits::infinity();
  const W half = Limits::epsilon() / 2;
  const W nan = Limits::quiet_NaN();
  EXPECT_TRUE(holds(sum_each<W>({{most, least, -most},
                                 {most, most, -most},
                                 {-most, -most},
                                 {Limits::min(), -least},
                                 {1, half},
                                 {1, half, least},
                                 {1, 3 * half},
                                 {2, -half / 2},
                                 {3, -3},
                                 {},
                                 {infinity, 1, infinity},
                                 {most, -infinity},
                                 {infinity, -infinity},
                                 {1, nan}}),
                    {least, most, -infinity, Limits::min() - least, 1, 1 + 2 * half, 1 + 4 * half,
                     2, 0, 0, infinity, -infinity, nan, nan}));
  EXPECT_TRUE(holds(sum_each<W>({{0, 0}}), {0}));
  EXPECT_TRUE(holds(sum_each<W>({{-least, -least}, {0}}), {-2 * least, 0}));
}

SUITE_ON_EVERY_SETUP(Histograms);
class HistogramCalls : public OnFirstSetup {};

TEST_P(Histograms, CountAtAnySize) {
  for (const std::size_t size : awkward_sizes()) {
    const std::vector<int> data = in_bins(size, 10);
    ASSERT_TRUE(holds(shifted()(Vector<int>(data), 9, 1), counts(data, 9, 1))) << size;
  }
}

TEST_P(Histograms, CountFromOneBinToMillionsEvenOrSkewedWithoutABuild) {
  shifted()(Vector<int>(numbers(device_count())), 2, 0).read();
  start_counting();
  for (const std::size_t bins : {1, 2, 256, 257, 4096, 8192, 8193, 3'000'001}) {
    for (const std::size_t hot : {0, 90, 100}) {
      if (bins > 8193 && hot != 90) continue;
      const std::vector<int> data = in_bins(100'003, bins, hot);
      ASSERT_TRUE(holds(shifted()(Vector<int>(data), bins, 0), counts(data, bins)))
          << bins << ' ' << hot;
    }
  }
  EXPECT_EQ(new_programs(context.stats()), 0);
}

TEST_P(Histograms, TakeEveryDistribution) {
  const std::vector<int> data = in_bins(20'011, 100);
  const Weights<float> weights(data.size(), 1);
  for (const Distribution& distribution : distributions()) {
    SCOPED_TRACE(describe(distribution));
    Vector<int> x(data);
    x.distribute(distribution);
    EXPECT_TRUE(holds(shifted()(x, 100, 0), counts(data, 100)));
    EXPECT_TRUE(holds(shifted().weighted(x, Vector<float>(weights.rounded), 100, 0),
                      weights.sums_of(data, 100)));
  }
}

TEST_P(Histograms, AgreeWithExactSumsOnOneToFourDevices) {
  Random random(device_count());
  for (std::size_t devices = 1; devices <= 4; ++devices) {
    const Context::Scope use{first_device(devices)};
    for (int round = 0; round < 5; ++round) {
      const std::size_t size = random.below(std::size_t{4} << random.below(16));
      const std::size_t bins = 1 + random.below(std::size_t{1} << random.below(17));
      const std::vector<int> data = in_bins(size, bins, random.below(3) * 50, random.bits());
      SCOPED_TRACE(testing::Message() << devices << " devices, round " << round);
      EXPECT_TRUE(holds(shifted()(Vector<int>(data), bins, 0), counts(data, bins)));
      EXPECT_TRUE(adds_exactly<float>(data, bins));
      EXPECT_TRUE(adds_exactly<double>(data, bins));
    }
  }
}

TEST_P(Histograms, CountASlice) {
  const std::vector<int> data = in_bins(30'001, 10);
  const Vector<int> x = on_devices(data);
  EXPECT_TRUE(
      holds(shifted()(x.slice(1, 30'000), 10, 0), counts({data.begin() + 1, data.end()}, 10)));
}

TEST_P(Histograms, AddWeightsInManyBins) {
  const std::vector<int> data = in_bins(100'003, 20'000, 30);
  EXPECT_TRUE(adds_exactly<float>(data, 20'000));
  EXPECT_TRUE(adds_exactly<double>(data, 20'000));
}

TEST_P(Histograms, RoundExtremeWeightsOnce) {
  expect_extremes_to_add_up<float>();
  expect_extremes_to_add_up<double>();
}

TEST_P(Histograms, AddFusedIntegerWeightsIn64Bits) {
  const std::vector<int> data = in_bins(50'021, 5);
  const std::vector<int> weights = host::affine(numbers(data.size()), 1000, -1'000'000'000);
  const Vector<std::int64_t> totals =
      shifted().weighted(affine(Vector<int>(data), 1, 3),
                         affine(Vector<int>(numbers(data.size())), 1000, -1'000'000'000), 5, 3);
  EXPECT_TRUE(holds(totals, sums<std::int64_t>(
                                data, [&](std::size_t i) { return weights[i]; }, 5)));
}

TEST_P(Histograms, MayAddInAnyOrder) {
  for (const std::size_t bins : {3, 20'000}) {
    const std::vector<int> data = in_bins(100'003, bins, 50);
    // No order rounds these.
    const auto weight = [](std::size_t i) { return static_cast<float>(i % 13) / 4 - 1; };
    const Vector<float> weights(tabulate<float>(data.size(), weight));
    EXPECT_TRUE(holds(shifted(false).weighted(Vector<int>(data), weights, bins, 0),
                      sums<float>(data, weight, bins)));
  }
}

TEST_P(Histograms, CallTheFunctionOnceAnElementAndUseAllItsBits) {
  const Histogram<Index> far{
      "long func(Index i, __global int* calls) { ++calls[i]; return i % 3 + (i % 2 << 32); }"};
  Vector<int> calls(30'000);
  calls.distribute(Distribution::copy(std::plus<int>(), 0));
  EXPECT_TRUE(holds(far(indices(calls.size()), 3, out(calls)), {5000, 5000, 5000}));
  EXPECT_TRUE(holds(calls, std::vector<int>(calls.size(), 1)));
}

TEST_P(Histograms, WorkInSmallGroups) {
  for (const std::size_t limit : {1, 12, 64}) {
    const Context::Scope use{same_devices({.max_work_group_size = limit})};
    for (const std::size_t size : {1, 33, 129, 257, 4097}) {
      const std::vector<int> data = in_bins(size, 70);
      EXPECT_TRUE(holds(shifted()(Vector<int>(data), 70, 0), counts(data, 70)))
          << size << ' ' << limit;
    }
  }
}

TEST_P(Histograms, TakeKilobyteElements) {
  const Histogram<Sheet> last{"uchar func(Sheet s) { return s.words[255]; }"};
  const std::vector<int> data = in_bins(1201, 7);
  Vector<Sheet> sheets(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) sheets[i].words[255] = data[i];
  EXPECT_TRUE(holds(last(sheets, 7), counts(data, 7)));
}

TEST_F(HistogramCalls, TheResultMayReplaceAnInput) {
  Vector<float> weights{1, 2, 4};
  const Vector<int> x{2, 0, 2};
  EXPECT_EQ(&shifted().weighted(out(weights), x, weights, 3, 0), &weights);
  EXPECT_TRUE(holds(weights, {2, 0, 5}));
  EXPECT_TRUE(holds(shifted().weighted(out(weights), x, weights, 2, 1), {0, 7}));
}

TEST_F(HistogramCalls, OldCountsAreReplaced) {
  Vector<std::uint64_t> totals{7, 7};
  EXPECT_TRUE(holds(shifted()(out(totals), Matrix<int>(2, 3), 2, 0), {6, 0}));
  EXPECT_TRUE(holds(shifted()(out(totals), Vector<int>(), 2, 0), {0, 0}));
  EXPECT_TRUE(shifted()(out(totals), Vector<int>(5), 0, 0).empty());
}

TEST_F(HistogramCalls, NeedNeitherWideAtomicsNorDoubles) {
  const Context::Scope use{
      same_devices({.hidden_extensions = {"cl_khr_fp64", "cl_khr_int64_base_atomics",
                                          "cl_khr_int64_extended_atomics"}})};
  EXPECT_TRUE(adds_exactly<double>(in_bins(1001, 5), 5));
}

TEST_F(HistogramCalls, MistakesAreNamed) {
  EXPECT_TRUE(throws<SourceError>([] { Histogram<float>{"float func(float v) { return v; }"}; },
                                  {"Histogram", "long", "float"}));
  EXPECT_TRUE(throws<SourceError>(
      [] { Histogram<int>{"long func(int v) { return get_local_id(0); }"}; }, {"work-item"}));
  const Vector<int> x{1, 2};
  Vector<std::uint64_t> totals{7};
  EXPECT_TRUE(throws<ArgumentError>([&] { shifted()(out(totals), x, -1, 0); }, {"bins", "-1"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { shifted()(out(totals), x, 2.5, 0); }, {"bins", "2.5"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { shifted()(x, 2, 0.5); }, {"argument 3", "first"}));
  const Histogram<int> looked_up{"long func(int v, __global const int* bins) { return bins[v]; }"};
  Vector<int> bins{0, 1, 0};
  bins.distribute(Distribution::single(device_count()));
  EXPECT_TRUE(throws<ArgumentError>([&] { looked_up(x, 2, bins); }, {"argument 3 is distributed"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { shifted().weighted(x, Vector<float>(3), 2, 0); },
                                    {"differ in size"}));
  const Context::Scope use{same_devices({.max_memory = 1 << 20})};
  EXPECT_TRUE(throws<OutOfMemory>([&] { shifted()(out(totals), x, 1 << 20, 0); }));
  EXPECT_TRUE(holds(totals, {7}));
}

SUITE_ON_EVERY_SETUP(HistogramKernelShapes);

TEST_P(HistogramKernelShapes, CountsAndWeightsInFewAndManyBins) {
  const std::vector<int> data = in_bins(4201, 8200, 50);
  const Vector<int> x(data);
  const Vector<float> ones(data.size(), 1);
  EXPECT_TRUE(holds(shifted()(x, 3, 8197), counts(data, 3, 8197)));
  EXPECT_TRUE(holds(shifted()(x, 8200, 0), counts(data, 8200)));
  EXPECT_TRUE(adds_exactly<float>(in_bins(257, 3), 3));
  EXPECT_TRUE(adds_exactly<double>(in_bins(257, 1700), 1700));
  EXPECT_TRUE(holds(shifted(false).weighted(x, ones, 3, 8197),
                    sums<float>(
                        data, [](std::size_t) { return 1.0f; }, 3, 8197)));
}

}  // namespace
}  // namespace ossicle::test
