#include <omp.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "peers/lines/lines.hpp"

namespace bench::lines {
namespace {

// A strip of sums that stays in the first-level cache.
constexpr std::size_t strip = 4096;

void sum_rows(const float* x, Work work, float* sums) {
#pragma omp parallel for
  for (std::size_t row = 0; row < work.rows; ++row) {
    const float* from = x + row * work.columns;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t column = 0; column < work.columns; ++column) sum += from[column];
    sums[row] = sum;
  }
}

void add_row(const float* from, std::size_t count, float* sums) {
#pragma omp simd
  for (std::size_t column = 0; column < count; ++column) sums[column] += from[column];
}

/// Threads share out strips of columns if there are enough, and else the rows.
void sum_columns(const float* x, Work work, float* sums) {
  const std::size_t columns = work.columns;
  if (columns >= 8 * strip * omp_get_max_threads()) {
#pragma omp parallel for
    for (std::size_t first = 0; first < columns; first += strip) {
      const std::size_t count = std::min(strip, columns - first);
      std::copy_n(x + first, count, sums + first);
      for (std::size_t row = 1; row < work.rows; ++row) {
        add_row(x + row * columns + first, count, sums + first);
      }
    }
    return;
  }
  std::fill_n(sums, columns, 0.0f);
#pragma omp parallel for reduction(+ : sums[:columns])
  for (std::size_t row = 0; row < work.rows; ++row) add_row(x + row * columns, columns, sums);
}

}  // namespace

Trial openmp(Data& data, Work work) {
  const auto sums =
      std::make_shared<std::vector<float>>(work.sums(), std::numeric_limits<float>::quiet_NaN());
  return {
      [=, x = data.x().data()] { (work.of_rows ? sum_rows : sum_columns)(x, work, sums->data()); },
      [=] { return std::as_bytes(std::span(*sums)); }};
}

}  // namespace bench::lines
