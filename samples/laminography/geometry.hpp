#pragma once

#include <cstddef>
#include <cstdint>

#include <ossicle/vector.hpp>
#include <ossicle/vector_types.hpp>

// Lengths are detector pixels, pixel m has its centre at m + 0.5, and angles are degrees.
namespace laminography {

struct Geometry {
  /// Where the origin projects to.
  double axis_column = 0, axis_row = 0;
  double tilt = 90, roll = 0;

  /// What the sum over the projections is multiplied by.
  double weight(std::size_t projections) const;
};

struct DetectorPoint {
  double column, row;
};

DetectorPoint project(const Geometry& geometry, double angle, double x, double y, double z);

/// Evenly spaced values.
struct Range {
  double first = 0, step = 1;
  std::size_t count = 1;

  double operator[](std::size_t index) const { return first + step * static_cast<double>(index); }
  /// The centres of `count` voxels around 0.
  static Range centred(std::size_t count);
};

/// What changes from one plane to the next, to find the sharpest. A plain volume has `none`.
enum class Sweep : std::uint8_t { none, z, axis, tilt, roll };

const char* name_of(Sweep sweep);

/// The centres of the voxels to reconstruct, and the geometry of each plane.
struct Grid {
  Geometry geometry;
  Range x, y, planes;
  Sweep sweep = Sweep::none;
  /// The z of all planes, unless it is a volume.
  double slice = 0;

  bool is_volume() const { return sweep == Sweep::none || sweep == Sweep::z; }
  Geometry geometry_of(std::size_t plane) const;
  double z_of(std::size_t plane) const { return is_volume() ? planes[plane] : slice; }
  Grid slab(std::size_t first_plane, std::size_t count) const;
};

struct Rows {
  std::size_t first, count;
};

/// The rows of the detector that the grid's voxels read at any angle: at least one.
Rows rows_seen(const Grid& grid, std::size_t detector_rows);

/// Two linear functions of a voxel's index: the arguments of the functions in backproject.cl.
struct Coefficients {
  ossicle::float4 first, second;
};

Coefficients volume_coefficients(const Grid& grid, double angle);
Coefficients sweep_coefficients(const Grid& grid, double angle);
ossicle::Vector<ossicle::float4> sweep_planes(const Grid& grid);

}  // namespace laminography
