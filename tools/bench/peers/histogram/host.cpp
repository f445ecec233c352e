#include <array>
#include <cmath>

#include "peers/histogram/histogram.hpp"

namespace bench::histogram {
namespace {

using Counts = std::array<std::uint64_t, bins>;

Counts count(const float* x, std::size_t size) {
  Counts result{};
  std::uint64_t* counts = result.data();
#pragma omp parallel for schedule(static) reduction(+ : counts[:bins])
  for (std::size_t i = 0; i < size; ++i) {
    const auto bin = static_cast<std::int64_t>(std::floor(x[i] * bins));
    if (bin >= 0 && bin < bins) ++counts[bin];
  }
  return result;
}

}  // namespace

Trial open_mp(Input<float>& x) {
  const auto counts = std::make_shared<Counts>();
  return {[counts, all = x.host()] { *counts = count(all.data(), all.size()); },
          [counts] { return bytes_of(*counts); }};
}

}  // namespace bench::histogram
