#include "phantom.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <ossicle/map.hpp>

namespace laminography {
namespace {

using namespace ossicle;

// Each row of `discs` is one projection's balls: column, row, radius and density.
const Map<float(IndexPoint)> chords{R"(
  float func(IndexPoint p, float4_matrix_t discs, int first_row, int rows) {
    const int projection = (int)p.y / rows;
    const float2 pixel = (float2)(p.x, first_row + (int)p.y % rows) + 0.5f;
    float sum = 0;
    for (int i = 0; i < discs.columns; ++i) {
      const float4 disc = get(discs, projection, i);
      const float2 away = pixel - disc.xy;
      const float square = disc.z * disc.z - away.x * away.x - away.y * away.y;
      if (square > 0) sum += 2 * disc.w * sqrt(square);
    }
    return sum;
  })"};

struct Ball {
  double x, y, z, radius;
  float density;
};

// Within the unit sphere: a ball with a hole, one above it, one below, and a spiral of small ones.
std::vector<Ball> balls() {
  std::vector<Ball> all{{0, 0, 0, 0.25, 1},
                        {0.12, 0.05, 0, 0.06, -1},
                        {0.3, -0.3, 0.3, 0.1, 2},
                        {-0.3, 0.3, -0.3, 0.1, 2}};
  for (int i = 0; i < 40; ++i) {
    const double distance = 0.35 + 0.014 * i, angle = 0.33 * i, radius = 0.02 + 0.0007 * i;
    all.push_back({distance * std::cos(angle), distance * std::sin(angle), 0, radius, 1.5f});
  }
  return all;
}

}  // namespace

Projections phantom(const Geometry& geometry, const std::vector<double>& angles, std::size_t rows,
                    std::size_t columns) {
  const double scale = static_cast<double>(std::min(rows, columns)) / 2;
  const auto compute = [=, all = balls()](std::size_t first, std::size_t wanted, Rows part) {
    Matrix<float4> discs(wanted, all.size());
    for (std::size_t n = 0; n < wanted; ++n) {
      for (std::size_t i = 0; i < all.size(); ++i) {
        const Ball& ball = all[i];
        const auto [column, row] =
            project(geometry, angles[first + n], scale * ball.x, scale * ball.y, scale * ball.z);
        discs(n, i) = {static_cast<float>(column), static_cast<float>(row),
                       static_cast<float>(scale * ball.radius), ball.density};
      }
    }
    return chords(indices(wanted * part.count, columns), discs, part.first, part.count);
  };
  return {angles.size(), rows, columns,
          [compute](std::size_t first, std::size_t wanted, Rows part) {
            return std::async(std::launch::deferred, compute, first, wanted, part);
          }};
}

}  // namespace laminography
