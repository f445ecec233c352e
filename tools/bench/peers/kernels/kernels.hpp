#pragma once

#include "formulas.hpp"
#include "peers/peer.hpp"

// The kernels of kernels/own.cl through the plain OpenCL interface.
namespace bench::kernels {

inline constexpr const char* source =
#include "kernels/own.cl.inc"
    ;
inline constexpr std::size_t mirror_group = 256;

/// It differs from one launch to the next, and ends at the formula's.
inline float gain(std::size_t launches_left) {
  return formula::gain + static_cast<float>(launches_left);
}

/// Sets the arguments and enqueues, `launches` times before one wait.
Trial saxpy(const std::shared_ptr<opencl::Device>& device, Data& data, std::size_t launches);
Trial mirror(const std::shared_ptr<opencl::Device>& device, Data& data);

}  // namespace bench::kernels
