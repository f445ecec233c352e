#include "peers/distances/distances.hpp"

namespace bench::programs {
namespace {

constexpr const char* cpu_kernels =
#include "kernels/distances_cpu.cl.inc"
    ;
constexpr const char* gpu_kernels =
#include "kernels/distances_gpu.cl.inc"
    ;

// Points that a GPU's work-item keeps in registers.
constexpr std::size_t gpu_own = 4;

/// A group takes `own` points for each of `owners` of its work-items.
Shaped shaped(const SharedDevice& device, std::size_t points, std::size_t own, std::size_t owners) {
  const bool gpu = has_gpu_shapes(device);
  return {define("POINTS", points) + define("OWN", own) + preamble(device) +
              (gpu ? gpu_kernels : cpu_kernels),
          {gpu ? gpu_group : 1, {divide_up(points, own * owners), 1}}};
}

}  // namespace

Trial nearest_centre(const SharedDevice& device, Input<float>& points, Input<float>& centres) {
  const std::size_t count = points.host().size() / centre_axes;
  const auto [source, grid] = has_gpu_shapes(device)
                                  ? shaped(device, count, gpu_own, gpu_group)
                                  : shaped(device, count, cpu_task / centre_count, 1);
  const std::string defines =
      define("NEAREST_CENTRE") + define("AXES", centre_axes) + define("CENTRES", centre_count);
  return one_launch(device, defines + source, "nearest_centre", grid,
                    {device->buffer_of(points), device->buffer_of(centres)}, count * sizeof(int));
}

Trial density(const SharedDevice& device, Input<float>& points, float scale) {
  constexpr std::size_t warp = 32, four_vectors = 64;
  const std::size_t count = points.host().size() / 3;
  const auto [source, grid] = has_gpu_shapes(device) ? shaped(device, count, gpu_own, warp)
                                                     : shaped(device, count, four_vectors, 1);
  const std::string defines = define("DENSITY") + define("AXES", 3) + define_float("SCALE", scale);
  return one_launch(device, defines + source, "density", grid, {device->buffer_of(points)},
                    count * sizeof(float));
}

}  // namespace bench::programs
