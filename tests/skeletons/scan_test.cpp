#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(ScanTest);

TEST_P(ScanTest, KeepsOperandOrder) {
  std::vector<std::size_t> sizes = awkward_sizes();
  sizes.insert(sizes.end(), {8192, 8193, 16'384, 16'385, 3'000'017});
  for (const std::size_t size : sizes) {
    const std::vector<int> data = numbers(size);
    const Vector<int> x(data);
    EXPECT_TRUE(holds(composing.inclusive(x), host::composing(data))) << size;
    EXPECT_TRUE(holds(composing.exclusive(x, 77), host::composing(data, 77))) << size;
  }
}

TEST_P(ScanTest, TakesEveryDistribution) {
  for (const std::size_t size : {1, 2, 70'001}) {
    const std::vector<int> data = numbers(size);
    Vector<int> x(data);
    for (const Distribution& distribution : distributions()) {
      SCOPED_TRACE(describe(distribution));
      x.distribute(distribution);
      EXPECT_TRUE(holds(composing.inclusive(x), host::composing(data))) << size;
      EXPECT_TRUE(holds(composing.exclusive(x, 5), host::composing(data, 5))) << size;
    }
  }
}

TEST_P(ScanTest, AppliesTheStartValueOnceAndDoesNotNarrowToIt) {
  const Scan<Index(Index)> add{"long func(long a, long b) { return a + b; }"};
  for (std::size_t count = 1; count <= 4; ++count) {
    const Context::Scope use{first_device(count)};
    EXPECT_TRUE(
        holds(add.exclusive(Vector<Index>{1, 2, 3, 4, 5, 6}, 100), {100, 101, 103, 106, 110, 115}));
  }
  const Index large = Index{1} << 40;
  EXPECT_TRUE(holds(add.exclusive(Vector<Index>(50'001, large), 0),
                    tabulate<Index>(50'001, [&](std::size_t i) { return i * large; })));
}

TEST_P(ScanTest, InPlaceEqualsOutOfPlace) {
  const std::vector<int> data = numbers(10'000'000);
  Vector<int> x(data);
  Vector<int> y = x;
  EXPECT_EQ(&composing.inclusive(out(x), x), &x);
  EXPECT_TRUE(holds(x, host::composing(data)));
  composing.exclusive(out(y), y, 3);
  EXPECT_TRUE(holds(y, host::composing(data, 3)));
}

TEST_P(ScanTest, NeverShowsPaddingToItsFunction) {
  const Scan<int(int)> later{R"(int func(int a, int b, volatile __global int* strays) {
    if (a < 10 || a > 19 || b < 10 || b > 19) atomic_inc(strays);
    return b;
  })"};
  Vector<int> strays(1);
  strays.distribute(Distribution::copy(sum, 0));
  for (const std::size_t size : awkward_sizes()) {
    std::vector<int> data = tabulate<int>(size, [](std::size_t i) { return 10 + i * 7 % 10; });
    const Vector<int> x(data);
    EXPECT_TRUE(holds(later.inclusive(x, out(strays)), data)) << size;
    data.insert(data.begin(), 19);
    data.pop_back();
    EXPECT_TRUE(holds(later.exclusive(x, 19, out(strays)), data)) << size;
  }
  EXPECT_EQ(strays.get(0), 0);
}

TEST_P(ScanTest, RepeatsItsBits) {
  const Scan<float(float)> add{float_sum.source()};
  const std::vector<float> data = fractions(2'000'003);
  const Vector<float> x(data);
  const Vector<float> first = add.inclusive(x);
  const std::vector<float> bits(first.begin(), first.end());
  double total = 0;
  double worst = 0;
  for (std::size_t i = 0; i < data.size(); ++i) {
    total += data[i];
    worst = std::max(worst, std::abs(bits[i] - total) / total);
  }
  EXPECT_LT(worst, 1e-5);
  for (int round = 0; round < 50; ++round) ASSERT_TRUE(holds(add.inclusive(x), bits)) << round;
}

TEST_P(ScanTest, TakesInAFusedInputAndLittleScratch) {
  const std::size_t size = 1'000'003;
  start_counting();
  const Vector<int> result = composing.inclusive(affine(position(indices(size), 7), 3, 1));
  EXPECT_TRUE(holds(result, host::composing(host::affine(host::position(size, 7), 3, 1))));
  // A CPU beside a GPU holds the whole result.
  const std::size_t copies =
      context.devices().front().kind == context.devices().back().kind ? 1 : 2;
  EXPECT_LT(context.stats().peak_bytes_allocated, copies * size * sizeof(int) / 100 * 101);
}

TEST_P(ScanTest, RunsThroughAMatrixRowByRow) {
  const std::vector<int> data = numbers(std::size_t{37} * 101);
  const Matrix<int> result = composing.inclusive(Matrix<int>(37, 101, data));
  EXPECT_EQ(result.rows(), 37U);
  EXPECT_TRUE(holds(result, host::composing(data)));
}

TEST_P(ScanTest, TakesBytes) {
  const Scan<uchar(uchar)> add{"uchar func(uchar a, uchar b) { return a + b; }"};
  const std::vector<int> wide = numbers(100'003);
  const auto data = tabulate<uchar>(wide.size(), [&](std::size_t i) { return wide[i]; });
  int total = 0;
  EXPECT_TRUE(holds(add.inclusive(Vector<uchar>(data)),
                    tabulate<uchar>(data.size(), [&](std::size_t i) { return total += data[i]; })));
}

template <std::size_t N>
struct WordPack {
  int words[N];

  bool operator==(const WordPack&) const = default;
};

/// Adds all words but the first, which is the left operand's.
template <std::size_t N>
void check_structs(std::size_t size) {
  const Scan<WordPack<N>(WordPack<N>)> merge{Source(R"(typedef struct { int words[N]; } WordPack;
    WordPack func(WordPack a, WordPack b) {
      for (int k = 1; k < N; ++k) a.words[k] += b.words[k];
      return a;
    })")
                                                 .define("N", int{N})};
  Random random(N);
  std::vector<WordPack<N>> data(size);
  for (WordPack<N>& element : data) {
    for (int& word : element.words) word = random.number() / 1000;
  }
  const Vector<WordPack<N>> result = merge.inclusive(Vector<WordPack<N>>(data));
  for (std::size_t i = 1; i < size; ++i) {
    data[i].words[0] = data[0].words[0];
    for (std::size_t k = 1; k < N; ++k) data[i].words[k] += data[i - 1].words[k];
  }
  EXPECT_TRUE(holds(result, data));
}

TEST_P(ScanTest, TakesStructsOf12BytesAndOf1KiB) {
  check_structs<3>(100'003);
  check_structs<256>(1001);
}

// A CPU writes so large a result past its caches, if a pack fills whole lines.
TEST_P(ScanTest, TakesManyStructsOfOddSizes) {
  check_structs<3>(1'500'007);
  check_structs<7>(700'001);
}

TEST_P(ScanTest, WorksInSmallGroups) {
  for (const std::size_t limit : {1, 12, 64}) {
    const Context::Scope use{same_devices({.max_work_group_size = limit})};
    for (const std::size_t size : {1, 33, 129, 257, 4097, 20'001}) {
      const std::vector<int> data = numbers(size);
      EXPECT_TRUE(holds(composing.inclusive(Vector<int>(data)), host::composing(data)))
          << size << " in " << limit;
    }
  }
}

TEST_P(ScanTest, RefusesWhatItCannotRun) {
  EXPECT_TRUE(throws<SourceError>(
      [] { Scan<int(int)>{"int func(int a, int b) { return a + get_local_id(0); }"}.facts(); },
      {"Scan", "work-item"}));
  Vector<int> kept{1, 2};
  EXPECT_TRUE(
      throws<ArgumentError>([&] { composing.inclusive(out(kept), Vector<int>(5), 1); }, {"extra"}));
  EXPECT_TRUE(holds(kept, {1, 2}));
}

TEST_P(ScanTest, AnErrorCountsTheStartValueAmongTheArguments) {
  const Scan<int(int)> scaled{"int func(int a, int b, int factor) { return a + b; }"};
  Vector<int> x(3);
  EXPECT_TRUE(throws<ArgumentError>([&] { scaled.inclusive(x, 0.5); }, {"argument 2"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { scaled.exclusive(x, 0, 0.5); }, {"argument 3"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { scaled.exclusive(out(x), x, 0, 0.5); }, {"argument 4"}));
}

TEST_P(ScanTest, AFurtherSizeCausesNoBuild) {
  const auto run = [&](std::size_t size) {
    const Vector<int> x(numbers(size));
    return sum(subtract(x, x)) + composing.exclusive(x, 4).get(0);
  };
  EXPECT_EQ(run(100).value(), 4);
  EXPECT_EQ(run(300'000).value(), 4);
  start_counting();
  EXPECT_EQ(run(1'000'000).value(), 4);
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

}  // namespace
}  // namespace ossicle::test
