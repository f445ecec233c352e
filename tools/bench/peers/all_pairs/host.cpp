#include <algorithm>
#include <limits>

#include "peers/all_pairs/peers.hpp"

namespace bench::all_pairs {
namespace {

template <class Step>
std::vector<float> fold(const Factors& f, float start, const Step& step) {
  // A band of rows shares each row of the right matrix while that is in the cache.
  constexpr std::size_t band = 8;
  const float* left = f.left.host().data();
  const float* right = f.right.host().data();
  std::vector<float> result(f.n * f.m, start);
#pragma omp parallel for
  for (std::size_t top = 0; top < f.n; top += band) {
    for (std::size_t k = 0; k < f.d; ++k) {
      for (std::size_t i = top; i < std::min(top + band, f.n); ++i) {
        const float a = left[i * f.d + k];
        float* totals = &result[i * f.m];
        for (std::size_t j = 0; j < f.m; ++j) totals[j] = step(totals[j], a, right[k * f.m + j]);
      }
    }
  }
  return result;
}

}  // namespace

std::vector<float> host_product(const Factors& factors) {
  return fold(factors, 0, [](float total, float a, float b) { return total + a * b; });
}

std::vector<float> host_min_plus(const Factors& factors) {
  return fold(factors, std::numeric_limits<float>::infinity(),
              [](float total, float a, float b) { return std::min(total, a + b); });
}

}  // namespace bench::all_pairs
