#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include <ossicle/context.hpp>

// Every contender takes the 5-point steps of the stencil rows on a square grid, split by rows.
namespace bench::cluster {

struct Heat {
  std::size_t side;
  std::size_t steps;

  static float start(std::size_t cell) { return static_cast<float>(cell * 2654435761U % 1024); }
};

/// Each is called on all ranks.
struct Contender {
  std::function<void()> reset;
  std::function<void()> run;
  /// This rank's rows.
  std::function<std::span<const float>()> result;
};

/// MPI and OpenCL by hand. It exchanges `depth` rows with each neighbour every `depth` steps.
Contender handwritten(const ossicle::DeviceInfo& device, Heat heat, std::size_t depth);

}  // namespace bench::cluster
