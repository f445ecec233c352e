#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(ReduceTest);

TEST_P(ReduceTest, SumsEveryElementOnce) {
  ASSERT_TRUE(sum.facts().commutative);
  for (const std::size_t size : awkward_sizes()) {
    EXPECT_EQ(sum(Vector<int>(numbers(size))).value(), host::sum(numbers(size))) << size;
  }
}

TEST_P(ReduceTest, KeepsOperandOrder) {
  ASSERT_FALSE(compose.facts().commutative);
  std::vector<std::size_t> sizes(awkward_sizes().begin() + 1, awkward_sizes().end());
  sizes.push_back(3'000'017);
  for (const std::size_t size : sizes) {
    const std::vector<int> data = numbers(size);
    EXPECT_EQ(compose(Vector<int>(data)).value(), host::compose(data)) << size;
  }
}

TEST_P(ReduceTest, FindsTheFirstAndTheLastElement) {
  const Reduce<int(int)> pick{"int func(int a, int b, int last) { return last ? b : a; }"};
  const Vector<int> x(host::affine(host::position(100'003, 1), 1, 5));
  for (std::size_t count = 1; count <= 3; ++count) {
    const Context::Scope use{first_device(count)};
    EXPECT_EQ(pick(x, 0).value(), 5);
    EXPECT_EQ(pick(x, 1).value(), 100'007);
  }
}

TEST_P(ReduceTest, TakesEveryDistribution) {
  for (const std::size_t size : {1, 2, 10'007}) {
    const std::vector<int> data = numbers(size);
    Vector<int> x(data);
    for (const Distribution& distribution : distributions()) {
      x.distribute(distribution);
      EXPECT_EQ(sum(x).value(), host::sum(data)) << size << ", " << describe(distribution);
      EXPECT_EQ(compose(x).value(), host::compose(data)) << size << ", " << describe(distribution);
    }
  }
}

TEST_P(ReduceTest, AppliesTheStartValueOnceOnTheLeft) {
  const int start = 0x12345679;
  const Reduce<int(int)> sum_from{sum.source(), start};
  const Reduce<int(int)> compose_from{compose.source(), start};
  for (const std::size_t size : {0, 1, 2, 6, 100'003}) {
    std::vector<int> data = numbers(size);
    const Vector<int> x(data);
    data.insert(data.begin(), start);
    EXPECT_EQ(sum_from(x).value(), host::sum(data)) << size;
    EXPECT_EQ(compose_from(x).value(), host::compose(data)) << size;
  }
}

TEST_P(ReduceTest, RefusesNothingWithoutAStartValue) {
  EXPECT_TRUE(throws<ArgumentError>([&] { compose(Vector<int>()); }, {"empty", "start"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { compose(Matrix<int>(3, 0)); }));
}

TEST_P(ReduceTest, NeverShowsPaddingToItsFunction) {
  // Any operand outside 10..19 gives -1, which then spreads to the result.
  const char* source = R"(int func(int a, int b, __global const int* rank) {
    if (a < 10 || a > 19 || b < 10 || b > 19) return -1;
    return rank[a - 10] < rank[b - 10] ? b : a;
  })";
  const Vector<int> rank{3, 1, 4, 9, 5, 0, 2, 6, 8, 7};
  for (const bool commutative : {false, true}) {
    const Reduce<int(int)> best{source, std::nullopt, {.commutative = commutative}};
    for (const std::size_t size : awkward_sizes()) {
      if (size == 0) continue;
      const std::vector<int> data =
          tabulate<int>(size, [](std::size_t i) { return 10 + i * 7 % 10; });
      const int expected = *std::max_element(
          data.begin(), data.end(), [&](int a, int b) { return rank[a - 10] < rank[b - 10]; });
      EXPECT_EQ(best(Vector<int>(data), rank).value(), expected) << size << ", " << commutative;
    }
  }
}

TEST_P(ReduceTest, SumsIndicesWithoutNarrowingToItsStartValue) {
  const Reduce<Index(Index)> total{"long func(long a, long b) { return a + b; }", 0};
  const Index size = 1'000'003;
  EXPECT_EQ(total(indices(size)).value(), size * (size - 1) / 2);
  EXPECT_LT(context.stats().peak_bytes_allocated, std::uint64_t{size});
}

TEST_P(ReduceTest, AFloatSumDoesNotStall) {
  // A third of the total is no float, so three devices may be off by the last place, which is 8.
  EXPECT_NEAR(float_sum(Vector<float>(std::size_t{1} << 26, 1.0F)).value(), 67'108'864.0F,
              device_count() == 3 ? 8 : 0);
}

TEST_P(ReduceTest, RepeatsItsBits) {
  // The extra hides that this is a sum, so that it takes the ordered path.
  const Reduce<float(float)> ordered{
      "float func(float a, float b, float one) { return a * one + b; }"};
  const std::vector<float> data = fractions(100'003);
  const Vector<float> x(data);
  const double exact = std::accumulate(data.begin(), data.end(), 0.0);
  const float first = float_sum(x);
  const float first_ordered = ordered(x, 1);
  EXPECT_NEAR(first, exact, exact * 1e-5);
  EXPECT_NEAR(first_ordered, exact, exact * 1e-5);
  for (int run = 0; run < 50; ++run) {
    ASSERT_EQ(float_sum(x).value(), first);
    ASSERT_EQ(ordered(x, 1).value(), first_ordered);
  }
}

TEST_P(ReduceTest, FminIgnoresNanInAnyOrder) {
  const Reduce<float(float)> least{"float func(float a, float b) { return fmin(a, b); }"};
  const float values[] = {NAN, 8, -2};
  std::array order{0, 1, 2};
  do {
    EXPECT_EQ(least(Vector<float>{values[order[0]], values[order[1]], values[order[2]]}).value(),
              -2);
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_P(ReduceTest, TheStartValueKeepsItsBits) {
  for (const float start :
       {std::nextafter(1.0F, 2.0F), -0.0F, std::numeric_limits<float>::infinity()}) {
    const Reduce<float(float)> from{float_sum.source(), start};
    EXPECT_TRUE(identical(from(Vector<float>()).value(), start));
    // Adding -0 changes nothing, and padding with +0 would show.
    EXPECT_TRUE(identical(from(Vector<float>(1001, -0.0F)).value(), start));
  }
}

struct Kilobyte {
  int words[256];
};
OSSICLE_STRUCT(Kilobyte, words)

TEST_P(ReduceTest, TakesLargeElements) {
  const Reduce<Kilobyte(Kilobyte)> merge{R"(Kilobyte func(Kilobyte a, Kilobyte b) {
    for (int i = 1; i < 255; ++i) a.words[i] += b.words[i];
    a.words[255] = b.words[255];
    return a;
  })"};
  Vector<Kilobyte> x(1001);
  std::vector<int> expected(256);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::vector<int> words = numbers(256, i);
    std::copy(words.begin(), words.end(), x[i].words);
    if (i == 0) expected[0] = words[0];
    for (std::size_t k = 1; k < 255; ++k) expected[k] += words[k];
    expected[255] = words[255];
  }
  const Kilobyte result = merge(x);
  EXPECT_TRUE(holds(std::span(result.words), expected));
}

TEST_P(ReduceTest, FindsAnUnsignedMaximumInGroups) {
  const Reduce<uint(uint)> largest{
      "uint func(uint a, uint b) { return max(a, b); }", 0U, {.work_group_size = 256}};
  Vector<uint> x(1000, 5);
  x[500] = 1000;
  EXPECT_EQ(largest(x).value(), 1000U);
}

TEST_P(ReduceTest, TakesAFixedWorkGroupSize) {
  const Reduce<int(int)> fixed{compose.source(), std::nullopt, {.work_group_size = 12}};
  EXPECT_EQ(fixed(Vector<int>(numbers(10'007))).value(), host::compose(numbers(10'007)));
}

TEST_P(ReduceTest, NeedsNoScratchThatGrowsWithItsInput) {
  const auto scratch = [&](const Reduce<int(int)>& reduce, std::size_t size) {
    Vector<int> x;
    position(out(x), indices(size), 1);
    start_counting();
    const std::uint64_t before = context.stats().bytes_allocated;
    reduce(x).value();
    return context.stats().peak_bytes_allocated - before;
  };
  // A fixed allowance, since a larger input may still put more of a large device to work.
  for (const Reduce<int(int)>& reduce : {sum, compose}) {
    EXPECT_LE(scratch(reduce, std::size_t{1} << 24), device_count() * 65'536);
  }
}

}  // namespace
}  // namespace ossicle::test
