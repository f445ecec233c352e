#include <algorithm>
#include <bit>
#include <numeric>

#include "peers/softmax/softmax.hpp"

namespace bench::programs {
namespace {

constexpr const char* cpu_kernel =
#include "kernels/softmax_cpu.cl.inc"
    ;
constexpr const char* gpu_kernel =
#include "kernels/softmax_gpu.cl.inc"
    ;

// Of 16 bytes, for each work-item.
constexpr std::size_t loads_in_flight = 4;
// A smaller team would read less than a cache line at a time.
constexpr std::size_t smallest_team = 8;
// A compute unit holds two groups of this size, so one loads while the other waits at a barrier.
constexpr std::size_t largest_team = 512;
// Floats, which stay in a CPU's first cache.
constexpr std::size_t cpu_batch = 1024;

Shaped for_gpu(const SharedDevice& device, Plate plate) {
  const std::size_t quads = plate.columns / 4;
  const std::size_t team =
      std::clamp(std::bit_ceil(divide_up(quads, loads_in_flight)), smallest_team,
                 std::min(largest_team, std::bit_floor(device->info().max_work_group_size)));
  const std::size_t group = std::max(team, gpu_group);
  const std::size_t loads = divide_up(quads, team), depth = divide_up(loads_in_flight, loads);
  return {define("TEAM", team) + define("LOADS", loads) + define("DEPTH", depth) +
              preamble(device, group) + gpu_kernel,
          {group, {divide_up(plate.rows, group / team * depth), 1}}};
}

Shaped for_cpu(const SharedDevice& device, Plate plate) {
  const std::size_t whole_lines = 16 / std::gcd(plate.columns, 16);
  const std::size_t batch = whole_lines * divide_up(cpu_batch, whole_lines * plate.columns);
  const std::size_t height = batch * divide_up(cpu_task, batch * plate.columns);
  return {define("BATCH", batch) + define("HEIGHT", height) + streaming_for(plate.cells()) +
              preamble(device) + cpu_kernel,
          {1, {divide_up(plate.rows, height), 1}}};
}

}  // namespace

Trial softmax(const SharedDevice& device, Input<float>& x, Plate plate) {
  const auto [source, grid] = (has_gpu_shapes(device) ? for_gpu : for_cpu)(device, plate);
  return one_launch(device, define("ROWS", plate.rows) + define("COLUMNS", plate.columns) + source,
                    "softmax", grid, {device->buffer_of(x)}, plate.cells() * sizeof(float));
}

}  // namespace bench::programs
