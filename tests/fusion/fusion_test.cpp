// What is fused, and that fused functions keep their meaning.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(Fusion);

TEST_P(Fusion, ADotProductNeedsTwoLaunchesAndNoTemporary) {
  const Context one = first_device(1);
  const Context::Scope use{one};
  const std::size_t size = 1 << 20;
  const Vector<float> x(tabulate<float>(size, [](std::size_t i) { return i % 5; }));
  const Vector<float> y(tabulate<float>(size, [](std::size_t i) { return i % 3; }));
  // Every partial sum is a small integer, so the result is exact in any order.
  const float expected = std::inner_product(x.begin(), x.end(), y.begin(), 0.0F);
  for (const bool named : {false, true}) {
    one.reset_stats();
    if (named) {
      const Vector<float> products = multiply(x, y);
      EXPECT_EQ(float_sum(products).value(), expected);
    } else {
      EXPECT_EQ(float_sum(multiply(x, y)).value(), expected);
    }
    one.finish();
    EXPECT_LE(one.stats().launches, 2U) << named;
    EXPECT_LT(one.stats().peak_bytes_allocated, 2 * size * sizeof(float) + size) << named;
  }
}

TEST_P(Fusion, ATreeOfMapsZipsAndIndicesIsOneKernel) {
  for (const std::size_t size : awkward_sizes()) {
    const std::vector<int> data = numbers(size);
    const Vector<int> x(data);
    start_counting();
    EXPECT_TRUE(holds(subtract(affine(affine(x, 2, 1), 3, 4), position(indices(size), 5)),
                      host::subtract(host::affine(data, 6, 7), host::position(size, 5))));
    EXPECT_LE(context.stats().launches, device_count());
  }
}

TEST_P(Fusion, AnOrderedReduceKeepsItsOrderAndItsInputStaysRight) {
  for (const Distribution& distribution : distributions()) {
    const std::vector<int> expected = host::affine(numbers(100'003), 3, 1);
    Vector<int> x(numbers(100'003));
    x.distribute(distribution);
    const Vector<int> named = affine(x, 3, 1);
    EXPECT_EQ(compose(named).value(), host::compose(expected)) << describe(distribution);
    EXPECT_TRUE(holds(named, expected)) << describe(distribution);
  }
}

TEST_P(Fusion, MembersOfATupleFuse) {
  const Map<std::tuple<int, int>(int)> split{R"(
    typedef struct { int twice; int next; } Pair;
    Pair func(int v) { Pair p = {2 * v, v + 1}; return p; })"};
  const std::vector<int> data = numbers(1001);
  const auto [twice, next] = split(Vector<int>(data));
  EXPECT_TRUE(holds(subtract(next, twice), host::affine(data, -1, 1)));
  EXPECT_LE(context.stats().launches, device_count());
  EXPECT_TRUE(holds(next, host::affine(data, 1, 1)));
}

TEST_P(Fusion, EachElementKeepsItsBits) {
  const Zip<float(float, float)> minus{"float func(float a, float b) { return a - b; }"};
  // A compiler may contract within this one, but must then do so whether it is fused or not.
  const Map<float(float)> curve{"float func(float v) { return v * v - v; }"};
  const std::vector<float> a = fractions(10'007, 1);
  const std::vector<float> b = fractions(10'007, 2);
  const Vector<float> x(a), y(b);
  EXPECT_TRUE(holds(minus(multiply(x, y), x),
                    tabulate<float>(a.size(), [&](std::size_t i) { return a[i] * b[i] - a[i]; })));

  const Vector<float> fused = minus(curve(multiply(x, y)), x);
  const Context::Scope use{same_devices({.fusion = false})};
  const Vector<float> apart = minus(curve(multiply(x, y)), x);
  EXPECT_TRUE(same_elements(fused.read(), apart.read()));
}

TEST_P(Fusion, AProductIsRoundedBeforeItIsSummed) {
  // The products round to opposite values. A fused multiply-add would leave the rounding error.
  const float a = 1.0F + 0x1p-12F;
  EXPECT_EQ(float_sum(multiply(Vector<float>{a, a}, Vector<float>{a, -a})).value(), 0.0F);
}

TEST_P(Fusion, ExpensiveWorkIsStoredAsItPasses) {
  const Map<int(int)> slow{
      "int func(int v, float a) { return v + (int)(45 * exp(a) + sin(a) + tan(a) + sinh(a) + "
      "tanh(a) + 0.5f); }"};
  const std::vector<int> expected = host::affine(numbers(10'007), 1, 45);
  const Vector<int> x(numbers(10'007));
  EXPECT_EQ(sum(x).value(), host::sum(numbers(10'007)));
  const std::uint64_t for_one_sum = context.stats().launches;
  start_counting();

  const Vector<int> named = slow(x, 0);
  EXPECT_EQ(sum(named).value(), host::sum(expected));
  EXPECT_TRUE(holds(named, expected));
  EXPECT_EQ(context.stats().launches, for_one_sum);
}

TEST_P(Fusion, OtherPartsOrOtherDevicesStillGiveTheRightResult) {
  const std::vector<int> data = numbers(1001);
  Vector<int> x(data), y(data);
  x.distribute(Distribution::single(device_count() - 1));
  y.distribute(Distribution::block());
  EXPECT_TRUE(holds(subtract(y, affine(x, 3, 1)), host::affine(data, -2, -1)));

  const Vector<int> deferred = affine(y, 3, 1);
  const Context::Scope use{first_device(2)};
  EXPECT_EQ(sum(deferred).value(), host::sum(host::affine(data, 3, 1)));
}

TEST_P(Fusion, WhenItIsOffEachCallRunsAtOnceAndAlone) {
  const Context unfused = same_devices({.fusion = false});
  const Context::Scope use{unfused};
  const Vector<int> result = affine(affine(Vector<int>(numbers(1001)), 2, 1), 3, 4);
  EXPECT_EQ(unfused.stats().launches, 2 * device_count());
  EXPECT_TRUE(holds(result, host::affine(numbers(1001), 6, 7)));
}

class FusedSources : public OnFirstSetup {
 protected:
  std::uint64_t launches_a_device() const { return context.stats().launches / device_count(); }

  const std::vector<int> data = numbers(1001);
  const Vector<int> x{data};
};

TEST_F(FusedSources, KeepTheirOwnNames) {
  const Map<int(int)> first{Source(R"(
    #define AMOUNT 1
    #define only_a_macro_here 0
    typedef int T;
    typedef struct Box { T value; } Box;
    enum { bias = 10 };
    __constant T table[] = {100, 0};
    T helper(Box box) { return FACTOR * box.value + AMOUNT + bias + table[only_a_macro_here]; }
    int func(int v, int k, int_vector_t view) { Box box = {v}; return helper(box) + k + get(view, 0); })")
                                .define("FACTOR", 2)};
  const Map<int(int)> second{Source(R"(
    #define AMOUNT 2
    typedef long T;
    typedef struct Box { char unused; T value; } Box;
    enum { bias = 20 };
    __constant T table[] = {0, 200};
    T get(T only_a_macro_here) { return table[only_a_macro_here]; }
    T helper(Box box) { return FACTOR * box.value + AMOUNT + bias + get(1); }
    int func(int v, short k) { Box box = {0, v}; return helper(box) + k; })")
                                 .define("FACTOR", 3)};
  std::vector<int> expected = host::affine(data, 2, 111 + 5 + 1000);
  expected = host::affine(host::affine(expected, 3, 222 + 6), 2, 111 + 7 + 2000);
  EXPECT_TRUE(
      holds(first(second(first(x, 5, Vector<int>{1000}), 6), 7, Vector<int>{2000}), expected));
  EXPECT_EQ(launches_a_device(), 1U);
}

TEST_F(FusedSources, MayEachDefineTheStructThatPassesBetweenThem) {
  const Map<IndexPoint(int)> pack{R"(
    typedef struct { long x, y, z; } IndexPoint;
    IndexPoint func(int v) { IndexPoint p = {v, 2 * v, 1}; return p; })"};
  const Map<int(IndexPoint)> unpack{"int func(IndexPoint p) { return p.x + 10 * p.y + p.z; }"};
  EXPECT_TRUE(holds(unpack(pack(x)), host::affine(data, 21, 1)));
  EXPECT_EQ(launches_a_device(), 1U);
}

TEST_F(FusedSources, NeedTheSameBuildOptions) {
  const Map<int(int)> relaxed{Source(affine.source()).options("-cl-mad-enable")};
  EXPECT_TRUE(holds(affine(relaxed(x, 2, 1), 3, 4), host::affine(data, 6, 7)));
  EXPECT_EQ(launches_a_device(), 2U);
}

TEST_F(FusedSources, LeaveOutUnsafeMaths) {
  const Map<int(int)> relaxed{Source(affine.source()).options("-cl-fast-relaxed-math")};
  EXPECT_TRUE(holds(relaxed(relaxed(x, 2, 1), 3, 4), host::affine(data, 6, 7)));
  EXPECT_EQ(launches_a_device(), 2U);
}

TEST_F(FusedSources, ACallThatRunsAtOnceStillTakesInItsInputs) {
  Vector<int> target(data.size() + 1);
  affine(out(target.slice(1, data.size())), affine(x, 2, 1), 3, 4);
  EXPECT_EQ(launches_a_device(), 1U);
  EXPECT_TRUE(holds(target.slice(1, data.size()), host::affine(data, 6, 7)));

  start_counting();
  Vector<int> bins(7);
  tally(affine(x, 2, 1), out(bins), 7);
  EXPECT_EQ(context.stats().launches, 1U);
  EXPECT_TRUE(holds(bins, host::tally(host::affine(data, 2, 1), std::vector<int>(7))));
}

TEST_F(FusedSources, CheapWorkThatReadsMoreThanItHasIsStoredOnItsSecondUse) {
  const Vector<int> y(numbers(1001, 2));
  const std::vector<int> expected = host::subtract(data, numbers(1001, 2));
  const Vector<int> difference = subtract(x, y);
  for (int use = 0; use < 2; ++use) EXPECT_EQ(sum(difference).value(), host::sum(expected));
  const std::uint64_t launches = context.stats().launches;
  EXPECT_TRUE(holds(difference, expected));
  EXPECT_EQ(context.stats().launches, launches);
}

}  // namespace
}  // namespace ossicle::test
