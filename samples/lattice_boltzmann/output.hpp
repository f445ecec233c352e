#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>

#include <ossicle/vector_types.hpp>

namespace flow {

/// A flow's moments on the host.
struct Snapshot {
  /// Along x, y and z.
  std::array<std::size_t, 3> extents;
  std::span<const ossicle::float4> moments;

  const ossicle::float4& at(std::size_t x, std::size_t y, std::size_t z) const {
    return moments[(z * extents[1] + y) * extents[0] + x];
  }
  /// Zero in a solid.
  ossicle::float3 velocity(const ossicle::float4& cell) const {
    return {cell.y, cell.z, extents[2] == 1 || cell.x == 0 ? 0 : cell.w};
  }
};

/// Red, green and blue for even steps of the speed.
inline constexpr float glow_colours[5][3] = {
    {0, 0, 20}, {70, 20, 120}, {190, 50, 90}, {250, 150, 30}, {255, 255, 220}};

/// The speed in the middle plane, from black at rest to white at `fastest`.
void write_picture(const std::string& path, const Snapshot& snapshot, double fastest);

void plan_vtk(const std::string& path);
/// Density, velocity and material in VTK's binary format for structured points.
void write_vtk(const std::string& path, const Snapshot& snapshot);

}  // namespace flow
