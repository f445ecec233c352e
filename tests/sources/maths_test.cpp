// The maths functions that Ossicle has in place of a driver's keep OpenCL's accuracy.

#include <bit>
#include <cmath>
#include <numbers>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using SourceMaths = OnFirstSetup;

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Wide>
struct Function {
  const char* call;
  Wide (*exact)(Wide x, Wide y);
  /// What OpenCL allows, in units in the last place.
  double units;
};

#define UNARY(name, units)                                        \
  {                                                               \
#name "(x)", [](auto x, auto) { return std::name(x); }, units \
  }
#define BINARY(name, units)                                                   \
  {                                                                           \
#name "(x, y)", [](double x, double y) { return std::name(x, y); }, units \
  }
const Function<double> functions[] = {
    UNARY(acos, 4),
    UNARY(asin, 4),
    UNARY(atan, 5),
    UNARY(cbrt, 2),
    UNARY(cos, 4),
    UNARY(cosh, 4),
    UNARY(erf, 16),
    UNARY(erfc, 16),
    UNARY(exp, 3),
    UNARY(exp2, 3),
    UNARY(expm1, 3),
    UNARY(log, 3),
    UNARY(log10, 3),
    UNARY(log1p, 2),
    UNARY(log2, 3),
    UNARY(sin, 4),
    UNARY(sinh, 4),
    UNARY(tan, 5),
    UNARY(tanh, 5),
    BINARY(atan2, 6),
    BINARY(hypot, 4),
    BINARY(pow, 16),
    {"exp10(x)", [](double x, double) { return std::pow(10, x); }, 3}};
const Function<long double> functions_of_doubles[] = {
    UNARY(cos, 4),   UNARY(cosh, 4), UNARY(exp, 3),   UNARY(exp2, 3),
    UNARY(expm1, 3), UNARY(log, 3),  UNARY(log10, 3), UNARY(log1p, 2),
    UNARY(log2, 3),  UNARY(sin, 4),  UNARY(sinh, 4),  UNARY(tanh, 5)};
#undef UNARY
#undef BINARY

template <class T>
double units_off(T found, long double exact) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(found))
    return std::isnan(exact) == std::isnan(found) ? 0 : infinity;
  if (std::signbit(found) != std::signbit(exact)) return infinity;
  if (found == static_cast<T>(exact)) return 0;
  // A device may flush the smallest numbers to zero.
  if (found == 0 && std::abs(exact) < Limits::min()) return 0;
  if (std::isinf(exact)) return infinity;
  const long double value =
      std::isinf(found) ? std::ldexp(found < 0 ? -1.0L : 1.0L, Limits::max_exponent) : found;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(value - exact), Limits::digits - 1 - exponent));
}

TEST_F(SourceMaths, AreAsAccurateAsOpenCLDemands) {
  std::vector<float> x, y;
  const auto add = [&](double first, double second) {
    x.push_back(static_cast<float>(first));
    y.push_back(static_cast<float>(second));
  };
  std::vector<float> special{0, 0.5f, 1, 2, 3, 2.5f, 0x1p24f, 3e38f, INFINITY, NAN};
  for (const float positive : std::vector(special)) special.push_back(-positive);
  for (const float first : special) {
    for (const float second : special) add(first, second);
  }
  for (std::uint32_t k = 0; k < 100'000; ++k) {
    const auto any = std::bit_cast<float>(k * 2'654'435'761U);
    const double even = (k - 50'000.0) / 50'000;
    add(any, even * 2);
    add(even * 110, k % 41 - 20.0);
    add(even * 4, any);
    add(1 + even / 1000, k * 0.8);
    add(k * std::numbers::pi / 2, even);
  }
  // Of all floats, it is the nearest to a multiple of pi / 2.
  add(std::ldexp(16'367'173, 72), 1);
  const Vector<float> first(x), second(y);
  for (const auto& [call, exact, units] : functions) {
    const Zip<float(float, float)> apply{"float func(float x, float y) { return " +
                                         std::string(call) + "; }"};
    const Vector<float> result = apply(first, second);
    double worst = 0;
    std::size_t place = 0;
    for (std::size_t i = 0; const float found : result.read()) {
      if (const double off = units_off(found, exact(x[i], y[i])); off > worst) {
        worst = off;
        place = i;
      }
      ++i;
    }
    EXPECT_LE(worst, units) << call << " at " << x[place] << ", " << y[place];
  }
}

TEST_F(SourceMaths, OfDoublesAreAsAccurateAsOpenCLDemands) {
  if (!context.devices().front().supports("cl_khr_fp64")) GTEST_SKIP() << "it needs doubles";
  if (std::numeric_limits<long double>::digits < 64) GTEST_SKIP() << "it needs a wider type";
  std::vector<double> x{0, 0.5, 1, 2, 1e-310, 709.7, 710.4, 745, 1e308, infinity, NAN};
  for (const double positive : std::vector(x)) x.push_back(-positive);
  for (std::uint64_t k = 0; k < 20'000; ++k) {
    const double even = (static_cast<double>(k) - 10'000) / 10'001;
    x.insert(x.end(), {std::bit_cast<double>(k * 0x9E37'79B9'7F4A'7C15), even * 1100, even * 4,
                       1 + even / 1000, static_cast<double>(k * k) * std::numbers::pi / 2});
  }
  const Vector<double> input(x);
  for (const auto& [call, exact, units] : functions_of_doubles) {
    const Vector<double> result =
        Map<double(double)>{"double func(double x) { return " + std::string(call) + "; }"}(input);
    for (std::size_t i = 0; const double found : result.read()) {
      ASSERT_LE(units_off(found, exact(x[i], 0)), units) << call << " at " << x[i];
      ++i;
    }
  }
}

TEST_F(SourceMaths, GiveWhatEveryoneExpectsAtRoundArguments) {
  const Map<int(float)> check{R"(int func(float zero) {
    const float right = zero + M_PI_2_F;
    return (cos(zero) == 1) + 2 * (sin(right) <= 1) + 4 * (exp(zero) == 1) + 8 * (log(zero + 1) == 0);
  })"};
  EXPECT_TRUE(holds(check(Vector<float>(100)), std::vector<int>(100, 15)));
  if (!context.devices().front().supports("cl_khr_fp64")) return;
  // On NVIDIA's cards `log2` is the driver's, which may be one unit off here, and is.
  const Map<int(double)> of_doubles{R"(int func(double zero) {
  #ifdef OSSICLE_NVIDIA
    const bool three = fabs(log2(zero + 8) - 3) <= 0x1p-51;
  #else
    const bool three = log2(zero + 8) == 3;
  #endif
    return (cos(zero) == 1) + 2 * (sin(zero + M_PI_2) <= 1) + 4 * (exp(zero) == 1) + 8 * three;
  })"};
  EXPECT_TRUE(holds(of_doubles(Vector<double>(100)), std::vector<int>(100, 15)));
}

TEST_F(SourceMaths, GiveASineThatDoesNotDependOnItsNeighbours) {
  const Zip<float(float, IndexPoint)> wave{R"(float turn(float v) { return sin(v) + cos(v); }
    float func(float v, IndexPoint p) { return turn(v) + p.x + 100 * p.y; })"};
  Matrix<float> calm(40, 77);
  for (std::size_t i = 0; float& v : calm.write()) v = 0.37f * static_cast<float>(i++);
  Matrix<float> wild = calm;
  for (std::size_t i = 0; i < wild.size(); i += 50) wild.write()[i] = 1e20f;
  const Matrix<float> usual = wave(calm, indices(40, 77)), found = wave(wild, indices(40, 77));
  for (std::size_t i = 0; i < wild.size(); ++i) {
    const double far = std::sin(double{1e20f}) + std::cos(double{1e20f});
    const std::size_t place = i % 77 + i / 77 * 100;
    if (i % 50 == 0) {
      ASSERT_NEAR(found.read()[i], far + static_cast<double>(place), 1e-3) << i;
    } else {
      ASSERT_EQ(found.read()[i], usual.read()[i]) << i;
    }
  }
}

TEST_F(SourceMaths, KeepTheSimpleFunctionsOfOpenCL) {
  const Map<int(float)> check{R"(int func(float z) {
    const float nan = z / z;
    const int i = z;
    return (fmax(nan, z + 1) == 1 && fmin(z - 1, nan) == -1) + 2 * (round(z - 2.5f) == -3) +
           4 * (rint(z + 2.5f) == 2) + 8 * (clamp(nan, 1.0f, 2.0f) == 1 && clamp(i + 9, 0, 4) == 4) +
           16 * (abs(INT_MIN + i) == 0x80000000u) + 32 * (isnan(nan) + isinf(1 / z) + isfinite(nan) == 2) +
           64 * (mix(z + 1, 3.0f, 0.5f) == 2 && step(z, z) == 1) +
           128 * (floor(z - 0.5f) == -1 && signbit(ceil(z - 0.5f)) && max(i - 1, -2) == -1);
  })"};
  EXPECT_TRUE(holds(check(Vector<float>(100)), std::vector<int>(100, 255)));
}

// PoCL builds the second of each pair from the first.
TEST_F(SourceMaths, StandBesideTheDriversFunctionsThatNeedThem) {
  const Map<int(float)> check{R"(int func(float z) {
    const int i = z;
    return (max(i, 3) == 3 && min(i, 3) == 0 && convert_short_sat(i + 40000) == 32767) +
           2 * (fabs(z - 2) == 2 && maxmag(z - 3, z + 2) == -3) +
           4 * (floor(z + 1.5f) == 1 && convert_int_rtn(z - 0.5f) == -1) +
           8 * (sqrt(z + 4) == 2 && fabs(length((float2)(z + 3, 4)) - 5) < 1e-5f);
  })"};
  EXPECT_TRUE(holds(check(Vector<float>(100)), std::vector<int>(100, 15)));
}

TEST_F(SourceMaths, HaveTheSameValuesInEveryLane) {
  const Map<int(float)> check{R"(int func(float zero) {
    const float8 x = (float8)(0, 0, INFINITY, -INFINITY, 11, -11, 0.7f, NAN) - zero;
    const float8 y = erfc(x);
    const float16 wide = erfc((float16)(x, -x));
    const float3 powers = pow(x.s564, (float3)(0, 1, -INFINITY));
    return all(y.lo == (float4)(1, 1, 0, 2)) + 2 * all(y.s45 == (float2)(0, 2)) +
           4 * (y.s6 == erfc(x.s6)) + 8 * isnan(y.s7) + 16 * all(wide.s89a == (float3)(1, 1, 2)) +
           32 * all(erfc(x.s456) == y.s456) + 64 * all(fabs(powers - (float3)(1, 0.7f, 0)) < 1e-6f);
  })"};
  EXPECT_TRUE(holds(check(Vector<float>{0}), {127}));
}

TEST_F(SourceMaths, OfDoublesAreStillThoseOfDoubles) {
  if (!context.devices().front().supports("cl_khr_fp64")) GTEST_SKIP() << "it needs doubles";
  const Map<double(double)> tail{"double func(double v) { return erfc((double2)v).y + log(v); }"};
  EXPECT_NEAR(tail(Vector<double>{0.3}).get(0), std::erfc(0.3) + std::log(0.3), 1e-14);
}

TEST_F(SourceMaths, LeaveTheirNamesToVariablesAndMembers) {
  const Map<float(float)> named{R"(typedef struct { float exp, erfc; } Both;
    float func(float log) { const Both b = {exp(log), erfc(log)}; return b.exp + b.erfc + log; })"};
  EXPECT_TRUE(holds(named(Vector<float>{0}), {2}));
}

}  // namespace
}  // namespace ossicle::test
