#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "peers/peer.hpp"

// D3Q19 in float, in a cube whose outer cells are walls. The top ones slide along x. All
// contenders give (density, ux, uy, uz) for each cell, and (0, 0, 0, -2) or -3 for wall and lid.
namespace bench::cavity {

inline constexpr float omega = 1.6f, speed = 0.1f;
inline constexpr std::size_t steps = 10;

using State = std::array<float, 4>;

/// A random density and velocity for a cell to start from.
inline State start_of(std::span<const float> x, std::size_t cell) {
  const auto random = [&](std::size_t k) { return x[(4 * cell + k) % x.size()] / 50; };
  return {1 + random(0), random(1), random(2), random(3)};
}

Trial handwritten(const std::shared_ptr<opencl::Device>& device, Data& data, std::size_t side);
Trial openmp(Data& data, std::size_t side);

/// Where the peers keep a population, as its excess over its weight.
struct Layout {
  std::size_t side;
  /// From one row to the next, and from one direction to the next.
  std::size_t pitch, stride;

  std::size_t place(std::size_t cell) const { return cell / side * pitch + cell % side; }
};

void settle(Data& data, Layout layout, float* populations);
Bytes moments(Layout layout, const float* populations, State* result);

}  // namespace bench::cavity
