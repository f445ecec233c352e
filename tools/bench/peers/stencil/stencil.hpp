#pragma once

#include <cstddef>
#include <memory>

#include "peers/opencl.hpp"
#include "peers/peer.hpp"

// Every contender averages a cell with its 4 or 6 neighbours, and repeats the edge cells outside.
// The weights are powers of two and the order of the additions is fixed, so all agree exactly.
namespace bench::stencil {

/// Steps on the first cells of `Data::x`. With one plane it is the 5-point stencil.
struct Problem {
  std::size_t planes;
  std::size_t rows;
  std::size_t columns;
  std::size_t steps;

  std::size_t cells() const { return planes * rows * columns; }
};

/// The hand-written kernel, bound to two buffers.
std::function<void()> one_step(opencl::Device& device, Problem problem, const opencl::Buffer& from,
                               const opencl::Buffer& to);

/// One launch a step.
Trial handwritten(const std::shared_ptr<opencl::Device>& device, Data& data, Problem problem);
/// A copy of the grid in place of each step.
Trial copies(const std::shared_ptr<opencl::Device>& device, Data& data, Problem problem);
/// One parallel loop a step.
Trial openmp(Data& data, Problem problem);

}  // namespace bench::stencil
