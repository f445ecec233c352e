#pragma once

#include <cmath>

#include "support/numbers.hpp"

namespace ossicle {

/// Whether a finite number would be rounded to infinity as a `to`. A half is given as a float.
inline bool overflows(Number from, const void* value, Number to) {
  if (to != Number::f16 && to != Number::f32) return false;
  double wide = 0;
  convert_number(from, value, Number::f64, &wide);
  // Halfway between the largest number and the next power of two.
  return std::isfinite(wide) && std::abs(wide) >= (to == Number::f16 ? 0x1.ffep15 : 0x1.ffffffp127);
}

}  // namespace ossicle
