#include <algorithm>

#include "peers/unsharp_mask/unsharp_mask.hpp"

namespace bench::programs {
namespace {

constexpr const char* cpu_kernel =
#include "kernels/unsharp_mask_cpu.cl.inc"
    ;
constexpr const char* gpu_kernel =
#include "kernels/unsharp_mask_gpu.cl.inc"
    ;

Shaped for_gpu(const SharedDevice& device, Plate plate) {
  // With this many registers a work-item, small groups fill a compute unit better.
  constexpr std::size_t group = 128, height = 8;
  const std::size_t width = plate.columns % 4 == 0 ? 4 : 1;
  return {define("WIDTH", width) + define("HEIGHT", height) + preamble(device, group) + gpu_kernel,
          {group, {divide_up(plate.columns, group * width), divide_up(plate.rows, height)}}};
}

Shaped for_cpu(const SharedDevice& device, Plate plate) {
  const std::size_t height = std::max<std::size_t>(2 * cpu_task / plate.columns, 64);
  return {define("HEIGHT", height) + streaming_for(plate.cells()) + preamble(device) + cpu_kernel,
          {1, {divide_up(plate.rows, height), 1}}};
}

}  // namespace

Trial unsharp_mask(const SharedDevice& device, Data& data, Plate plate, float amount) {
  const auto [source, grid] = (has_gpu_shapes(device) ? for_gpu : for_cpu)(device, plate);
  const std::string defines = define("ROWS", plate.rows) + define("COLUMNS", plate.columns) +
                              define_float("AMOUNT", amount);
  return one_launch(device, defines + source, "sharpen", grid, {device->buffer_of(data.x())},
                    plate.cells() * sizeof(float));
}

}  // namespace bench::programs
