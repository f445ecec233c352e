#include <algorithm>
#include <cstring>

#include "peers/stencil/stencil.hpp"

namespace bench::stencil {
namespace {

template <bool Volume>
void step(const float* from, float* to, Problem problem) {
  const std::size_t planes = problem.planes, rows = problem.rows, columns = problem.columns;
  // Three planes of a band of rows stay in the cache.
  const std::size_t band = std::max<std::size_t>((Volume ? 16384 : 4096) / columns, 1);
#pragma omp parallel for collapse(2) schedule(static)
  for (std::size_t first = 0; first < rows; first += band) {
    for (std::size_t z = 0; z < planes; ++z) {
      for (std::size_t y = first; y < std::min(first + band, rows); ++y) {
        const float* own = from + (z * rows + y) * columns;
        const float* up = y > 0 ? own - columns : own;
        const float* down = y + 1 < rows ? own + columns : own;
        const float* front = z > 0 ? own - rows * columns : own;
        const float* back = z + 1 < planes ? own + rows * columns : own;
        float* result = to + (own - from);
        const auto cell = [=](std::size_t x, std::size_t left, std::size_t right) {
          const float around = own[left] + own[right] + up[x] + down[x];
          result[x] = Volume ? 0.25f * own[x] + 0.125f * (around + front[x] + back[x])
                             : 0.5f * own[x] + 0.125f * around;
        };
        const std::size_t last = columns - 1;
        cell(0, 0, std::min<std::size_t>(1, last));
#pragma omp simd
        for (std::size_t x = 1; x < last; ++x) cell(x, x - 1, x + 1);
        if (last > 0) cell(last, last - 1, last);
      }
    }
  }
}

}  // namespace

Trial openmp(Data& data, Problem problem) {
  const std::size_t cells = problem.cells();
  const auto result = untouched<float>(cells), spare = untouched<float>(cells);
  float* first_touched = result.get();
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < cells; ++i) std::memset(first_touched + i, 0xff, sizeof(float));
  return {[=, x = data.x().data()] {
            const float* from = x;
            for (std::size_t left = problem.steps; left > 0; --left) {
              float* to = left % 2 == 1 ? result.get() : spare.get();
              (problem.planes > 1 ? step<true> : step<false>)(from, to, problem);
              from = to;
            }
          },
          [=] { return std::as_bytes(std::span(result.get(), cells)); }};
}

}  // namespace bench::stencil
