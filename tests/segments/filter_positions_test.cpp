#include "fusion/models.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(FilterPositions);

TEST_P(FilterPositions, FindGivesTheFirstThatPasses) {
  const Filter<int>& has_bit = anchors().has_bit;
  std::vector<int> x(100'000);
  x[99'999] = 3;
  x[40'000] = 6;
  x[0] = 4;
  const Vector<int> input(x);
  EXPECT_EQ(has_bit.find(input, 0), 99'999);
  EXPECT_EQ(has_bit.find(input, 1), 40'000);
  EXPECT_EQ(has_bit.find(input, 2), 0);
  EXPECT_EQ(has_bit.find(input, 3), std::nullopt);
  EXPECT_EQ(has_bit.find(Vector<int>(), 0), std::nullopt);
}

TEST_P(FilterPositions, ByKeyKeepsTheValuesOfKeysThatPass) {
  for (const std::size_t size : {0, 1, 50'001}) {
    const std::vector<int> x = numbers(size), kept = host::has_bit(x, 2);
    const Vector<int> input(x);
    const auto [keys, values] = anchors().has_bit.by_key(input, affine(input, 3, 1), 2);
    EXPECT_TRUE(holds(keys, kept));
    EXPECT_TRUE(holds(values, host::affine(kept, 3, 1)));
  }
}

TEST_P(FilterPositions, ByKeyReadsTheOldContentsOfWhatThePredicateWrites) {
  const Filter<int> marking{"bool f(int a, global int* marks) { marks[a] = 100; return a > 2; }"};
  Vector<int> x{0, 1, 2, 3, 4};
  const auto [keys, values] = marking.by_key(x, x, out(x));
  EXPECT_TRUE(holds(keys, {3, 4}));
  EXPECT_TRUE(holds(values, {3, 4}));
  EXPECT_TRUE(holds(x, std::vector<int>(5, 100)));
}

using FilterPositionCalls = OnFirstSetup;

TEST_F(FilterPositionCalls, TakeAMatrixAndOutputsThatAreTheInputs) {
  const Filter<int>& has_bit = anchors().has_bit;
  EXPECT_EQ(has_bit.find(Matrix<int>{{0, 2}, {1, 1}}, 0), 2);
  Vector<int> a{1, 2, 3}, b{4, 5, 6};
  EXPECT_TRUE(holds(std::get<1>(has_bit.by_key(a, indices(3), 0)), {0, 2}));
  has_bit.by_key(out(b), out(a), a, b, 0);
  EXPECT_TRUE(holds(b, {1, 3}));
  EXPECT_TRUE(holds(a, {4, 6}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { has_bit.by_key(a, Vector<int>(3), 0); }, {"differ in size"}));
}

}  // namespace
}  // namespace ossicle::test
