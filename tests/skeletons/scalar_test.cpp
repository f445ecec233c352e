#include "support/support.hpp"

namespace ossicle::test {
namespace {

static_assert(std::is_same_v<decltype(Scalar<int>() + 1.0F), Scalar<float>>);
static_assert(std::is_same_v<decltype(Scalar<char>() * Scalar<short>()), Scalar<int>>);
static_assert(std::is_same_v<decltype(1U - Scalar<Index>()), Scalar<Index>>);

SUITE_ON_EVERY_SETUP(ScalarTest);

TEST_P(ScalarTest, KeepsItsValueWhenTheInputChanges) {
  Vector<int> x{1, 2, 3};
  const Scalar<int> first = sum(x);
  x[0] = 10;
  const Scalar<int> second = sum(x);
  affine(out(x), x, 0, 0);
  const int converted = second;
  EXPECT_EQ(converted, 15);
  EXPECT_EQ(first.value(), 6);
}

TEST_P(ScalarTest, FeedsALaterCallOnEveryDevice) {
  const std::vector<int> data = numbers(1001);
  const Vector<int> x(data);
  EXPECT_TRUE(holds(affine(x, sum(x), 1), host::affine(data, host::sum(data), 1)));
  EXPECT_TRUE(holds(affine(x, Scalar<int>(4), 1), host::affine(data, 4, 1)));
}

TEST_P(ScalarTest, StaysOnASingleDevice) {
  const Context one = first_device(1);
  const Context::Scope use{one};
  const Vector<int> x = on_devices({1, 2, 3});
  one.finish();
  one.reset_stats();
  const Vector<int> result = affine(x, sum(x) * sum(x) - 1, 1);
  one.finish();
  EXPECT_EQ(one.stats().bytes_downloaded, 0U);
  EXPECT_TRUE(holds(result, {36, 71, 106}));
}

class ScalarArithmetic : public OnFirstSetup {
 protected:
  Scalar<int> computed(int value) const { return sum(Vector<int>{value}); }
  Scalar<float> computed(float value) const { return float_sum(Vector<float>{value}); }
};

TEST_F(ScalarArithmetic, FollowsCppOnIntegers) {
  EXPECT_EQ((computed(7) + computed(-2)).value(), 5);
  EXPECT_EQ((computed(7) - computed(-2)).value(), 9);
  EXPECT_EQ((computed(7) * computed(-2)).value(), -14);
  EXPECT_EQ((computed(7) / computed(-2)).value(), -3);
  EXPECT_EQ((10 - computed(7)).value(), 3);
  EXPECT_EQ((-computed(7)).value(), -7);
  EXPECT_EQ((computed(7) * (Index{1} << 40)).value(), Index{7} << 40);
}

TEST_F(ScalarArithmetic, WrapsAndReportsADivisionByZero) {
  EXPECT_EQ((computed(INT32_MAX) + computed(1)).value(), INT32_MIN);
  EXPECT_TRUE(throws<IndexError>([&] { (computed(7) / computed(0)).value(); }));
  EXPECT_EQ((computed(INT32_MIN) / computed(-1)).value(), INT32_MIN);
  EXPECT_TRUE(throws<IndexError>([] { (Scalar<int>(7) / 0).value(); }));
  EXPECT_EQ((Scalar<int>(INT32_MIN) / -1).value(), INT32_MIN);
}

TEST_F(ScalarArithmetic, FollowsCppOnFloats) {
  EXPECT_FLOAT_EQ((computed(7) / computed(2.0F)).value(), 3.5F);
  EXPECT_FLOAT_EQ(sqrt(computed(6.25F)).value(), 2.5F);
}

TEST_F(ScalarArithmetic, SaturatesInACast) {
  EXPECT_EQ(scalar_cast<int>(computed(-2.75F)).value(), -2);
  EXPECT_EQ(scalar_cast<int>(computed(1e20F)).value(), INT32_MAX);
  EXPECT_EQ(scalar_cast<int>(Scalar<float>(-1e20F)).value(), INT32_MIN);
}

TEST_F(ScalarArithmetic, CompoundAssignmentLeavesCopiesAlone) {
  Scalar<int> total = computed(5);
  const Scalar<int> before = total;
  for (int i = 0; i < 1000; ++i) total += before;
  EXPECT_EQ(total.value(), 5005);
  EXPECT_EQ(before.value(), 5);
}

TEST_F(ScalarArithmetic, ConvertsToTheParameter) {
  const Map<float(int)> scale{"float func(int v, float factor) { return v * factor; }"};
  EXPECT_TRUE(holds(scale(Vector<int>{1, 2}, computed(3)), {3, 6}));
}

TEST_F(ScalarArithmetic, IsRefusedByAnIntegerParameterThatCannotHoldIt) {
  const Vector<int> x{1, 2};
  EXPECT_TRUE(throws<ArgumentError>([&] { affine(x, computed(2.5F), 0).read(); }, {"factor"}));
}

TEST_P(ScalarTest, DividesByALargeUnsignedNumber) {
  const Scalar<Index> large = sum(Vector<int>{5}) * Index{2'000'000'000};
  const Scalar<int> quotient = scalar_cast<int>(large / std::numeric_limits<uint>::max());
  EXPECT_TRUE(holds(affine(Vector<int>{1}, quotient, 0), {2}));
}

}  // namespace
}  // namespace ossicle::test
