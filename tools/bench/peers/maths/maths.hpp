#pragma once

#include <span>

namespace bench::maths {

/// The sum of `tanh(v) + sin(v) + exp(v)`, with OpenMP and the C library's vector functions.
float openmp(std::span<const float> x);

}  // namespace bench::maths
