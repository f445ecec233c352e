#include "filter.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include <ossicle/map.hpp>
#include <ossicle/vector.hpp>

namespace laminography {
namespace {

using namespace ossicle;
using std::numbers::pi;

// Row p.y is the weight of that pixel in each result. An edge pixel also stands for all beyond it.
const Map<float(IndexPoint)> spread{R"(
  float func(IndexPoint p, float_vector_t taps, __global const float* beyond) {
    const long last = taps.size - 1;
    return get(taps, abs(p.x - p.y)) + (p.y == 0 ? beyond[p.x] : 0) +
           (p.y == last ? beyond[last - p.x] : 0);
  })"};

double ram_lak(long distance) {
  const double scaled = pi * static_cast<double>(distance);
  return distance == 0 ? 0.25 : distance % 2 != 0 ? -1 / (scaled * scaled) : 0;
}

// The window's own taps, from the middle outwards.
std::vector<double> window_taps(const Filter& filter) {
  if (filter.kind == Filter::Kind::ram_lak) return {1};
  if (filter.kind == Filter::Kind::hamming) return {0.54, 0.23};
  constexpr int frequencies = 512;
  std::vector<double> taps(frequencies);
  for (int k = 0; k < frequencies; ++k) {
    const double frequency = (k + 0.5) / frequencies;
    const double gain =
        1 / (1 + std::pow(frequency / filter.cutoff, 2 * static_cast<double>(filter.order)));
    for (int n = 0; n < frequencies; ++n)
      taps[n] += gain * std::cos(pi * frequency * n) / frequencies;
  }
  return taps;
}

}  // namespace

Matrix<float> filter_matrix(const Filter& filter, std::size_t columns) {
  if (filter.kind == Filter::Kind::none) return {};
  const std::vector<double> window = window_taps(filter);
  const long reach = std::ssize(window) - 1;
  Vector<float> taps(columns), beyond(columns);
  double rest = 0;  // all taps add up to 0, so those of one side to minus half the middle one
  for (std::size_t n = 0; n < columns; ++n) {
    double tap = 0;
    for (long k = -reach; k <= reach; ++k) {
      tap += window[std::abs(k)] * ram_lak(static_cast<long>(n) - k);
    }
    rest -= n == 0 ? tap / 2 : tap;
    taps[n] = static_cast<float>(tap);
    beyond[n] = static_cast<float>(rest);
  }
  return spread(indices(columns, columns), taps, beyond);
}

}  // namespace laminography
