#pragma once

#include <ossicle/snippet.hpp>

#include "support/support.hpp"

// What snippets are compared with: the same steps on the host, in double.
namespace ossicle::test {

using Numbers = std::vector<double>;
using Point = std::array<double, 3>;

inline const auto every_precision =
    testing::Values(Precision::bits16, Precision::bits32, Precision::bits64);

inline std::string precision_name(const testing::TestParamInfo<Precision>& info) {
  return "bits" + std::to_string(static_cast<int>(info.param));
}

/// Evenly spread, and with more digits than a float has.
inline Numbers spread(std::size_t count, double low, double high, std::uint64_t seed) {
  Random random(seed);
  return tabulate<double>(count, [&](std::size_t /*index*/) {
    return low + (high - low) * std::ldexp(static_cast<double>(random.bits() >> 11), -53);
  });
}

inline double rounded(double value, Precision precision) {
  if (precision == Precision::bits64) return value;
  return precision == Precision::bits32 ? static_cast<float>(value) : float{Half(value)};
}

inline Numbers rounded(Numbers values, Precision precision) {
  for (double& value : values) value = rounded(value, precision);
  return values;
}

/// For some steps of arithmetic on numbers near 1. It is far less than a half's rounding.
inline double tolerance(Precision precision) {
  return precision == Precision::bits64 ? 1e-12 : 2e-5;
}

inline testing::AssertionResult near(const Numbers& actual, const Numbers& expected, double error) {
  if (actual.size() != expected.size()) return wrong_size(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (std::abs(actual[i] - expected[i]) <= error * std::max(1.0, std::abs(expected[i]))) continue;
    return wrong_element(i, actual.size(), testing::PrintToString(actual[i]),
                         testing::PrintToString(expected[i]));
  }
  return testing::AssertionSuccess();
}

/// The sum over the corners of the cell, each weighted by its nearness.
template <class Voxel>
double interpolate(const Point& index, const Voxel& voxel) {
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    std::array<int, 3> at{};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      at[axis] = static_cast<int>(std::floor(index[axis])) + (corner >> axis & 1);
      weight *= 1 - std::abs(index[axis] - at[axis]);
    }
    sum += weight * voxel(at[0], at[1], at[2]);
  }
  return sum;
}

}  // namespace ossicle::test
