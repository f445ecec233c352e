#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "peers/flow/cavity.hpp"
#include "peers/opencl.hpp"

namespace bench::cavity {
namespace {

constexpr const char* kernel =
#include "kernels/cavity_gpu.cl.inc"
    ;

/// As the kernel's enum has them.
std::vector<std::uint8_t> kinds_of(std::size_t side) {
  std::vector<std::uint8_t> kinds((side * side * side + 3) / 4 * 4);
  for (std::size_t cell = 0; cell < side * side * side; ++cell) {
    const std::size_t x = cell % side, y = cell / side % side, z = cell / side / side;
    const std::size_t depth = std::min({x, y, z, side - 1 - x, side - 1 - y, side - 1 - z});
    kinds[cell] = y == side - 1 ? 3 : depth == 0 ? 2 : depth == 1 ? 1 : 0;
  }
  return kinds;
}

}  // namespace

Trial handwritten(const std::shared_ptr<opencl::Device>& device, Data& data, std::size_t side) {
  const std::size_t cells = side * side * side;
  constexpr std::size_t group = 128;
  // The directions begin on whole lines of the cache, but not a power of two apart.
  const Layout layout{side, side, (cells + side + 31) / 32 * 32 + 1056};
  const std::size_t count = 19 * layout.stride, bytes = count * sizeof(float);
  const auto populations = untouched<float>(count);
  settle(data, layout, populations.get());
  const opencl::Buffer start = device->allocate(bytes);
  device->write(start, std::as_bytes(std::span(populations.get(), count)));
  const std::vector<std::uint8_t> on_host = kinds_of(side);
  const opencl::Buffer kinds = device->allocate(on_host.size());
  device->write(kinds, std::as_bytes(std::span(on_host)));

  const std::string source = "#define SIDE " + std::to_string(side) + "\n#define STRIDE " +
                             std::to_string(layout.stride) + "L\n#define OMEGA " +
                             std::to_string(omega) + "f\n#define SPEED " + std::to_string(speed) +
                             "f\n" + kernel;
  const opencl::Grid grid{group, {(cells - 2 * side * side + group - 1) / group, 1}};
  const opencl::Buffer buffers[2] = {device->allocate(bytes), device->allocate(bytes)};
  std::vector<opencl::Launch> launches(steps);
  for (std::size_t k = 0; k < steps; ++k) {
    launches[k] = device->bind(source, "advance", grid,
                               {k == 0 ? start : buffers[(k - 1) % 2], buffers[k % 2], kinds});
  }
  return {[=] {
            for (const opencl::Launch& launch : launches) launch();
            device->finish();
          },
          [=, result = untouched<State>(cells)] {
            device->read(buffers[(steps - 1) % 2], bytes, populations.get());
            return moments(layout, populations.get(), result.get());
          }};
}

}  // namespace bench::cavity
