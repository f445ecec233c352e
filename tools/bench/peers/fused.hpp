#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "peers/opencl.hpp"
#include "peers/peer.hpp"

// What the hand-fused peers of whole programs have in common.
namespace bench::programs {

using SharedDevice = std::shared_ptr<opencl::Device>;

struct Plate {
  std::size_t rows;
  std::size_t columns;

  std::size_t cells() const { return rows * columns; }
};

inline constexpr std::size_t gpu_group = 256;
/// Below this a CPU task is not worth waking a thread for.
inline constexpr std::size_t cpu_task = 1 << 15;

inline std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
inline cl_uint narrow(std::size_t size) { return static_cast<cl_uint>(size); }

bool has_gpu_shapes(const SharedDevice& device);

std::string define(const char* name, std::size_t value = 1);
std::string define_float(const char* name, float value);
/// Defines STREAMING for a CPU's kernel that stores this many floats.
std::string streaming_for(std::size_t floats);

/// fused_cpu.cl, or fused_gpu.cl for groups of this size. It follows a kernel's defines.
std::string preamble(const SharedDevice& device, std::size_t group = gpu_group);

/// A kernel in the shape for one kind of device.
struct Shaped {
  std::string source;
  opencl::Grid grid;
};

/// One launch of a kernel that takes the inputs, and then room for a result of `bytes`.
Trial one_launch(const SharedDevice& device, const std::string& source, const char* kernel,
                 opencl::Grid grid, std::vector<opencl::Argument> inputs, std::size_t bytes);

}  // namespace bench::programs
