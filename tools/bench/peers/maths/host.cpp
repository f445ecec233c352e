#include <algorithm>
#include <cmath>

#include "peers/maths/maths.hpp"

namespace bench::maths {

float openmp(std::span<const float> x) {
  constexpr std::size_t block = 4096;
  const float* elements = x.data();
  const std::size_t size = x.size();
  double total = 0;
#pragma omp parallel for schedule(static) reduction(+ : total)
  for (std::size_t first = 0; first < size; first += block) {
    const std::size_t last = std::min(first + block, size);
    float part = 0;
#pragma omp simd reduction(+ : part)
    for (std::size_t i = first; i < last; ++i)
      part += std::tanh(elements[i]) + std::sin(elements[i]) + std::exp(elements[i]);
    total += part;
  }
  return static_cast<float>(total);
}

}  // namespace bench::maths
