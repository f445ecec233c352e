#include "preview.hpp"

#include <algorithm>
#include <vector>

#include <ossicle/ossicle.hpp>

#include "common/image.hpp"

namespace laminography {
namespace {

using namespace ossicle;

// Sobel's slope, and its square.
const Stencil<float2(float)> slopes{R"(
  float2 func(float_window w) {
    const float falling = at(w, 1, 1) - at(w, -1, -1), rising = at(w, 1, -1) - at(w, -1, 1);
    const float2 slope = {falling + rising + 2 * (at(w, 1, 0) - at(w, -1, 0)),
                          falling - rising + 2 * (at(w, 0, 1) - at(w, 0, -1))};
    return (float2)(length(slope), dot(slope, slope));
  })"};
const Reduce<float2(float2)> sum_of_pairs{"float2 func(float2 a, float2 b) { return a + b; }"};

const Map<uchar(float)> to_grey{R"(
  uchar func(float value, float black, float white) {
    return convert_uchar_sat_rte(white > black ? 255 * (value - black) / (white - black) : 0);
  })"};

}  // namespace

double sharpness(const Matrix<float>& plane) {
  const float2 total = sum_of_pairs(slopes(plane));
  return total.x > 0 ? total.y / total.x : 0;
}

void write_preview(const std::string& path, const Matrix<float>& plane) {
  std::vector<float> values(plane.begin(), plane.end());
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
  };
  const std::size_t clipped = values.size() / 1000;
  samples::write_png(path, to_grey(plane, ranked(clipped), ranked(values.size() - 1 - clipped)));
}

}  // namespace laminography
