#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(ZipTest);

TEST_P(ZipTest, PairsTheElementsAtEachPosition) {
  for (const std::size_t size : awkward_sizes()) {
    const std::vector<int> a = numbers(size, 1);
    const std::vector<int> b = numbers(size, 2);
    EXPECT_TRUE(holds(subtract(Vector<int>(a), Vector<int>(b)), host::subtract(a, b)));
  }
}

TEST_P(ZipTest, WritesOverEitherInputOrBoth) {
  const std::vector<int> a = numbers(10'007, 1);
  const std::vector<int> b = numbers(10'007, 2);
  Vector<int> x(a), y(b);
  subtract(out(x), x, y);
  EXPECT_TRUE(holds(x, host::subtract(a, b)));
  subtract(out(y), x, y);
  EXPECT_TRUE(holds(y, host::subtract(host::subtract(a, b), b)));
  subtract(out(y), y, y);
  EXPECT_TRUE(holds(y, std::vector<int>(10'007)));
}

TEST_P(ZipTest, InPlaceEqualsOutOfPlaceAtTenMillionElements) {
  const std::size_t size = 10'000'000;
  Vector<int> x, y, apart;
  position(out(x), indices(size), 7);
  position(out(y), indices(size), 3);
  subtract(out(apart), x, y);
  subtract(out(y), x, y);
  EXPECT_TRUE(y == apart);
  EXPECT_TRUE(holds(y, host::position(size, 4)));
}

TEST_P(ZipTest, TakesIndicesAmongManyInputs) {
  const Zip<Index(int, Index, float, int)> zip{
      "long func(int a, Index i, float f, int b, long k) { return a * k + i - b + (f > 1.5f); }"};
  const std::vector<int> a = numbers(1001, 1);
  const std::vector<int> b = numbers(1001, 2);
  const std::vector<float> f = fractions(1001);
  const Index k = Index{1} << 33;
  EXPECT_TRUE(holds(zip(Vector<int>(a), indices(1001), Vector<float>(f), Vector<int>(b), k),
                    tabulate<Index>(1001, [&](std::size_t i) {
                      return a[i] * k + static_cast<Index>(i) - b[i] + (f[i] > 1.5F ? 1 : 0);
                    })));
}

constexpr const char* both_differences = R"(
  typedef struct { int forward; int backward; } Both;
  Both func(int a, int b) { Both both = {a - b, b - 2 * a}; return both; })";

TEST_P(ZipTest, GivesATupleOfContainersInOnePass) {
  const Zip<std::tuple<int, int>(int, int)> zip{both_differences};
  for (const std::size_t size : {0, 2, 1001}) {
    const std::vector<int> a = numbers(size, 1);
    const std::vector<int> b = numbers(size, 2);
    start_counting();
    const auto [forward, backward] = zip(Vector<int>(a), Vector<int>(b));
    EXPECT_TRUE(holds(backward, host::subtract(b, host::affine(a, 2, 0))));
    EXPECT_TRUE(holds(forward, host::subtract(a, b)));
    EXPECT_LE(context.stats().launches, device_count());
  }
}

TEST_P(ZipTest, WritesATupleOverItsInputs) {
  const Zip<std::tuple<int, int>(int, int)> zip{both_differences};
  const std::vector<int> a = numbers(1001, 1);
  const std::vector<int> b = numbers(1001, 2);
  Vector<int> x(a), y(b);
  zip(out(y), out(x), x, y);
  EXPECT_TRUE(holds(y, host::subtract(a, b)));
  EXPECT_TRUE(holds(x, host::subtract(b, host::affine(a, 2, 0))));
  EXPECT_TRUE(throws<ArgumentError>([&] { zip(out(x), out(x), x, y); }));
}

}  // namespace
}  // namespace ossicle::test
