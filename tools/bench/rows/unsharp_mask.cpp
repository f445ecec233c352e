// An unsharp mask: a chain of two Stencils and a Zip.

#include "peers/unsharp_mask/unsharp_mask.hpp"

#include <algorithm>
#include <array>

#include "grids.hpp"
#include "rows/rows.hpp"
#include "rows/whole.hpp"

namespace bench {
namespace {

using ossicle::Matrix;
using programs::Plate;

constexpr float amount = 1.5f;

struct Program {
  ossicle::Stencil<float(float)> across{R"(float func(float_window w) {
    return (at(w, -2, 0) + at(w, 2, 0) + 4 * (at(w, -1, 0) + at(w, 1, 0)) + 6 * at(w, 0, 0)) / 16;
  })"};
  ossicle::Stencil<float(float)> down{R"(float func(float_window w) {
    return (at(w, 0, -2) + at(w, 0, 2) + 4 * (at(w, 0, -1) + at(w, 0, 1)) + 6 * at(w, 0, 0)) / 16;
  })"};
  ossicle::Zip<float(float, float)> sharpen{
      "float func(float v, float blurred, float amount) { return v + amount * (v - blurred); }"};

  Matrix<float> operator()(const Matrix<float>& image) const {
    return sharpen(image, down(across(image)), amount);
  }
};

/// The place that a tap reads, of five around `centre`.
std::size_t clamped(std::size_t centre, std::size_t tap, std::size_t length) {
  return std::clamp<std::size_t>(centre + tap, 2, length + 1) - 2;
}

/// Exact; see `Data::x`.
Check is_sharpened(const float* image, Plate plate) {
  return each_is(plate.cells(), [=](std::size_t i) {
    constexpr std::array<float, 5> weights{1, 4, 6, 4, 1};
    const std::size_t row = i / plate.columns, column = i % plate.columns;
    float total = 0;
    for (std::size_t y = 0; y < weights.size(); ++y) {
      const float* line = image + clamped(row, y, plate.rows) * plate.columns;
      for (std::size_t x = 0; x < weights.size(); ++x) {
        total += weights[y] * weights[x] * line[clamped(column, x, plate.columns)];
      }
    }
    return image[i] + amount * (image[i] - total / 256);
  });
}

Contest unsharp_mask(Data& data, const Peers& peers) {
  static const Program program;
  const auto [rows, columns] = sides_for<2>(data.size());
  const Plate plate{rows, columns};
  const auto ours = [=, &data] {
    return container_trial([image = new_matrix(data.x(), plate)] { return program(*image); });
  };
  return entered({.elements = plate.cells(),
                  .bytes = 2 * plate.cells() * sizeof(float),
                  .check = is_sharpened(data.x().data(), plate)},
                 ours, [=, &data, device = peers.opencl] {
                   return programs::unsharp_mask(device, data, plate, amount);
                 });
}

const Family family{207,
                    {{"programs/unsharp_mask", Row::bandwidth,
                      "A 5-tap Stencil across, one down, and a Zip with the image", unsharp_mask}}};

}  // namespace
}  // namespace bench
