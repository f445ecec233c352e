#include "geometry.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace laminography {
namespace {

double sine(double degrees) { return std::sin(degrees * std::numbers::pi / 180); }
double cosine(double degrees) { return std::cos(degrees * std::numbers::pi / 180); }

ossicle::float4 floats(double x, double y, double z, double w) {
  return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z),
          static_cast<float>(w)};
}

// The linear functions with the given values at the index 0, and one step along each axis from it.
Coefficients through(DetectorPoint zero, DetectorPoint x, DetectorPoint y, DetectorPoint z) {
  return {
      floats(x.column - zero.column, y.column - zero.column, z.column - zero.column, zero.column),
      floats(x.row - zero.row, y.row - zero.row, z.row - zero.row, zero.row)};
}

// Column and row from a voxel's turned x and y. At the angle 0 those are x and -y.
Coefficients plane_coefficients(const Grid& grid, std::size_t plane) {
  const auto at = [&](double a, double b) {
    return project(grid.geometry_of(plane), 0, a, -b, grid.z_of(plane));
  };
  return through(at(0, 0), at(1, 0), at(0, 1), at(0, 0));
}

double reach_of(const Range& range) {
  return std::max(std::abs(range.first), std::abs(range[range.count - 1]));
}

}  // namespace

double Geometry::weight(std::size_t projections) const {
  return std::numbers::pi / static_cast<double>(projections) * sine(tilt);
}

DetectorPoint project(const Geometry& geometry, double angle, double x, double y, double z) {
  const double a = x * cosine(angle) + y * sine(angle);
  const double b =
      cosine(geometry.tilt) * (x * sine(angle) - y * cosine(angle)) + z * sine(geometry.tilt);
  return {geometry.axis_column + a * cosine(geometry.roll) - b * sine(geometry.roll),
          geometry.axis_row + a * sine(geometry.roll) + b * cosine(geometry.roll)};
}

Range Range::centred(std::size_t count) { return {0.5 - static_cast<double>(count) / 2, 1, count}; }

const char* name_of(Sweep sweep) {
  return std::array{"z", "z", "axis", "tilt", "roll"}[static_cast<std::size_t>(sweep)];
}

Geometry Grid::geometry_of(std::size_t plane) const {
  Geometry result = geometry;
  if (sweep == Sweep::axis) result.axis_column = planes[plane];
  if (sweep == Sweep::tilt) result.tilt = planes[plane];
  if (sweep == Sweep::roll) result.roll = planes[plane];
  return result;
}

Grid Grid::slab(std::size_t first_plane, std::size_t count) const {
  Grid result = *this;
  result.planes = {planes[first_plane], planes.step, count};
  return result;
}

Rows rows_seen(const Grid& grid, std::size_t detector_rows) {
  const double radius = std::hypot(reach_of(grid.x), reach_of(grid.y));
  const auto rows = static_cast<double>(detector_rows);
  double first = rows - 1, last = 0;
  for (std::size_t plane = 0; plane < grid.planes.count; ++plane) {
    const ossicle::float4 row = plane_coefficients(grid, plane).second;
    const double reach = radius * std::hypot(row.x, row.y) + 1;  // interpolation needs 0.5
    first = std::min(first, std::max(std::floor(row.w - reach), 0.0));
    last = std::max(last, std::min(std::floor(row.w + reach), rows - 1));
  }
  return {static_cast<std::size_t>(first), static_cast<std::size_t>(last - first) + 1};
}

Coefficients volume_coefficients(const Grid& grid, double angle) {
  const auto at = [&](std::size_t column, std::size_t row, std::size_t plane) {
    return project(grid.geometry, angle, grid.x[column], grid.y[row], grid.planes[plane]);
  };
  return through(at(0, 0, 0), at(1, 0, 0), at(0, 1, 0), at(0, 0, 1));
}

Coefficients sweep_coefficients(const Grid& grid, double angle) {
  // A detector that looks along the axis sees the turned x and y.
  const auto at = [&](std::size_t column, std::size_t row) {
    return project({.tilt = 0}, angle, grid.x[column], grid.y[row], 0);
  };
  return through(at(0, 0), at(1, 0), at(0, 1), at(0, 0));
}

ossicle::Vector<ossicle::float4> sweep_planes(const Grid& grid) {
  ossicle::Vector<ossicle::float4> table(2 * grid.planes.count);
  for (std::size_t plane = 0; plane < grid.planes.count; ++plane) {
    const auto [column, row] = plane_coefficients(grid, plane);
    table[2 * plane] = column;
    table[2 * plane + 1] = row;
  }
  return table;
}

}  // namespace laminography
