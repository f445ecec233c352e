#include <ossicle/half.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ossicle {
namespace {

constexpr int fraction_bits = 10;
constexpr int least_exponent = -14;
constexpr unsigned sign = 0x8000;
constexpr unsigned infinity = 0x7C00;
constexpr unsigned not_a_number = 0x7E00;

unsigned magnitude_bits(double magnitude) {
  if (std::isnan(magnitude)) return not_a_number;
  if (magnitude >= 65536) return infinity;
  const int exponent =
      magnitude == 0 ? least_exponent : std::max(std::ilogb(magnitude), least_exponent);
  // The leading one, and a carry from rounding, add themselves to the exponent.
  const double significand = std::nearbyint(std::ldexp(magnitude, fraction_bits - exponent));
  return ((exponent - least_exponent) << fraction_bits) + static_cast<unsigned>(significand);
}

}  // namespace

Half::Half(double value)
    : bits(static_cast<std::uint16_t>((std::signbit(value) ? sign : 0) |
                                      magnitude_bits(std::abs(value)))) {}

Half::operator float() const {
  const unsigned rest = bits & ~sign;
  const int steps = std::max(static_cast<int>(rest >> fraction_bits) - 1, 0);
  const auto significand = static_cast<float>(rest - (steps << fraction_bits));
  const float magnitude = rest > infinity ? std::numeric_limits<float>::quiet_NaN()
                          : rest == infinity
                              ? std::numeric_limits<float>::infinity()
                              : std::ldexp(significand, steps + least_exponent - fraction_bits);
  return (bits & sign) != 0 ? -magnitude : magnitude;
}

}  // namespace ossicle
