#include "rings.hpp"

#include <ossicle/stencil.hpp>
#include <ossicle/zip.hpp>

namespace laminography {
namespace {

using namespace ossicle;

// The median is the largest value that has at most half of the others below it.
const char* const above_median = R"(
  float func(float_window w) {
    float median = -INFINITY;
    for (int i = -WIDTH; i <= WIDTH; ++i) {
      const float candidate = at(w, i, 0);
      int below = 0;
      for (int k = -WIDTH; k <= WIDTH; ++k) below += at(w, k, 0) < candidate;
      if (below <= WIDTH) median = fmax(median, candidate);
    }
    return at(w, 0, 0) - median;
  })";

const Zip<float(float, IndexPoint)> subtract{R"(
  float func(float value, IndexPoint p, float_matrix_t offsets) {
    return value - get(offsets, (int)p.y % (int)offsets.rows, p.x);
  })"};

}  // namespace

Matrix<float> ring_offsets(const Matrix<float>& mean, std::size_t width) {
  const Stencil<float(float)> offsets{Source(above_median).define("WIDTH", static_cast<int>(width)),
                                      {.border = Border::mirror}};
  return offsets(mean);
}

Matrix<float> without_rings(const Matrix<float>& batch, const Matrix<float>& offsets) {
  return subtract(batch, indices(batch.rows(), batch.columns()), offsets);
}

}  // namespace laminography
