// The maths functions that Ossicle has in place of the driver's keep OpenCL's accuracy.

#include <bit>
#include <cmath>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using SourceMaths = OnFirstSetup;

constexpr double infinity = std::numeric_limits<double>::infinity();

TEST_F(SourceMaths, ErfcIsWithin16UnitsInTheLastPlace) {
  // Every size of number, and then evenly up to where a device may flush the result to zero.
  std::vector<float> x = tabulate<float>(200'000, [](std::size_t i) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(i / 2 * 10'650 + (i % 2 << 31)));
  });
  for (int k = -600'000; k <= 900'000; ++k) x.push_back(static_cast<float>(k) / 100'000);
  const Vector<float> y = Map<float(float)>{"float func(float v) { return erfc(v); }"}(Vector(x));
  double worst = 0;
  for (std::size_t i = 0; const float found : y.read()) {
    const double exact = std::erfc(double{x[i++]});
    const double error = std::abs(found - exact) / std::ldexp(1.0, std::ilogb(exact) - 23);
    if (!(error <= worst)) worst = std::isnan(error) ? infinity : error;
  }
  EXPECT_LE(worst, 16);
}

TEST_F(SourceMaths, ErfcHasItsSpecialValuesInEveryLane) {
  const Map<int(float)> check{R"(int func(float zero) {
    const float8 x = (float8)(0, 0, INFINITY, -INFINITY, 11, -11, 0.7f, NAN) - zero;
    const float8 y = erfc(x);
    const float16 wide = erfc((float16)(x, -x));
    return all(y.lo == (float4)(1, 1, 0, 2)) + 2 * all(y.s45 == (float2)(0, 2)) +
           4 * (y.s6 == erfc(x.s6)) + 8 * isnan(y.s7) + 16 * all(wide.s89a == (float3)(1, 1, 2)) +
           32 * all(erfc(x.s456) == y.s456);
  })"};
  EXPECT_TRUE(holds(check(Vector<float>{0}), {63}));
}

TEST_F(SourceMaths, ErfcOfDoublesIsStillOneOfDoubles) {
  if (!context.devices().front().supports("cl_khr_fp64")) GTEST_SKIP() << "it needs doubles";
  const Map<double(double)> tail{"double func(double v) { return erfc((double2)v).y + erfc(v); }"};
  EXPECT_NEAR(tail(Vector<double>{0.3}).get(0), 2 * std::erfc(0.3), 1e-14);
}

}  // namespace
}  // namespace ossicle::test
