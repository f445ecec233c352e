#include <algorithm>
#include <cmath>
#include <numbers>

#include "peers/backprojection/backprojection.hpp"

namespace bench::backprojection {

Scan::Scan(Data& data, std::size_t width) : side(width), pixels(projections * side * side) {
  const std::span<const float> x = data.x().host();
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = x[i % x.size()];

  constexpr double degree = std::numbers::pi / 180, tilt = 60 * degree, roll = 2 * degree;
  const double middle = static_cast<double>(side) / 2;
  for (std::size_t n = 0; n < projections; ++n) {
    const double phi = 360 * degree * static_cast<double>(n) / projections;
    const std::array a{std::cos(phi), std::sin(phi), 0.0};
    const std::array b{std::cos(tilt) * a[1], -std::cos(tilt) * a[0], std::sin(tilt)};
    for (const auto& [of_a, of_b] :
         {std::pair{std::cos(roll), -std::sin(roll)}, std::pair{std::sin(roll), std::cos(roll)}}) {
      std::array<float, 4>& map = maps.emplace_back();
      for (std::size_t d = 0; d < 3; ++d) map[d] = static_cast<float>(of_a * a[d] + of_b * b[d]);
      map[3] = static_cast<float>(middle - (middle - 0.5) * (map[0] + map[1] + map[2]));
    }
  }
}

std::vector<float> Scan::padded() const {
  const std::size_t pitch = side + 3;
  std::vector<float> all(projections * pitch * pitch);
  for (std::size_t row = 0; row < projections * side; ++row) {
    std::copy_n(&pixels[row * side], side, &all[(row / side * pitch + row % side + 1) * pitch + 1]);
  }
  return all;
}

std::vector<float> reference(const Scan& scan) {
  const int side = static_cast<int>(scan.side);
  std::vector<float> volume(scan.voxels());
#pragma omp parallel for
  for (int line = 0; line < side * side; ++line) {
    const int y = line % side, z = line / side;
    for (std::size_t n = 0; n < Scan::projections; ++n) {
      const auto pixel = [&, frame = &scan.pixels[n * side * side]](int row, int column) {
        const bool inside = row >= 0 && row < side && column >= 0 && column < side;
        return inside ? frame[row * side + column] : 0.0;
      };
      for (int x = 0; x < side; ++x) {
        const auto place = [&](const std::array<float, 4>& map) {
          return double{map[0]} * x + double{map[1]} * y + double{map[2]} * z + map[3] - 0.5;
        };
        const double u = place(scan.maps[2 * n]), v = place(scan.maps[2 * n + 1]);
        const int column = static_cast<int>(std::floor(u)), row = static_cast<int>(std::floor(v));
        const auto along = [&](int r) {
          return (column + 1 - u) * pixel(r, column) + (u - column) * pixel(r, column + 1);
        };
        volume[line * scan.side + x] +=
            static_cast<float>((row + 1 - v) * along(row) + (v - row) * along(row + 1));
      }
    }
  }
  return volume;
}

Trial openmp(const SharedScan& scan) {
  const auto volume = std::make_shared<std::vector<float>>(scan->voxels());
  const auto run = [=, frames = scan->padded()] {
    const int side = static_cast<int>(scan->side), pitch = side + 3;
    const auto last = static_cast<float>(side + 1);
    for (std::size_t first = 0; first < Scan::projections; first += 16) {
#pragma omp parallel for schedule(static)
      for (int line = 0; line < side * side; ++line) {
        const int plane = line / side;
        const auto y = static_cast<float>(line % side), z = static_cast<float>(plane);
        float* __restrict sums = &(*volume)[line * scan->side];
        for (std::size_t n = first; n < first + 16; ++n) {
          const float* __restrict frame = &frames[n * pitch * pitch];
          const auto [ux, uy, uz, uw] = scan->maps[2 * n];
          const auto [vx, vy, vz, vw] = scan->maps[2 * n + 1];
          const float u0 = uy * y + uz * z + uw + 0.5f, v0 = vy * y + vz * z + vw + 0.5f;
          // Clang's OpenMP cannot capture a structured binding.
          const float u_step = ux, v_step = vx;
          const auto inside = [last](float place) {
            place = place > 0 ? place : 0;
            return place < last ? place : last;
          };
#pragma omp simd
          for (int x = 0; x < side; ++x) {
            const float u = inside(u0 + u_step * static_cast<float>(x));
            const float v = inside(v0 + v_step * static_cast<float>(x));
            const int column = static_cast<int>(u), row = static_cast<int>(v);
            const int at = row * pitch + column;
            const float across = u - static_cast<float>(column);
            const float upper = frame[at] + across * (frame[at + 1] - frame[at]);
            const float lower =
                frame[at + pitch] + across * (frame[at + pitch + 1] - frame[at + pitch]);
            sums[x] += upper + (v - static_cast<float>(row)) * (lower - upper);
          }
        }
      }
    }
  };
  return {run, [=] { return std::as_bytes(std::span(*volume)); },
          [=] { std::ranges::fill(*volume, 0.0f); }};
}

}  // namespace bench::backprojection
