#include "peers/fused.hpp"

#include <sstream>

namespace bench::programs {
namespace {

constexpr const char* cpu_preamble =
#include "kernels/fused_cpu.cl.inc"
    ;
constexpr const char* gpu_preamble =
#include "kernels/fused_gpu.cl.inc"
    ;

// From here on, a CPU's output would only push its inputs out of the cache.
constexpr std::size_t streaming_size = 1 << 22;

}  // namespace

bool has_gpu_shapes(const SharedDevice& device) {
  return device->info().treated_as == ossicle::DeviceKind::gpu;
}

std::string define(const char* name, std::size_t value) {
  return "#define " + std::string(name) + ' ' + std::to_string(value) + '\n';
}

std::string define_float(const char* name, float value) {
  std::ostringstream line;
  line << "#define " << name << ' ' << std::hexfloat << value << "f\n";
  return line.str();
}

std::string streaming_for(std::size_t floats) {
  return define("STREAMING", floats >= streaming_size ? 1 : 0);
}

std::string preamble(const SharedDevice& device, std::size_t group) {
  if (!has_gpu_shapes(device)) return cpu_preamble;
  const bool takes_ptx = device->info().platform.starts_with("NVIDIA");
  return define("GROUP", group) + define("PTX", takes_ptx ? 1 : 0) + gpu_preamble;
}

Trial one_launch(const SharedDevice& device, const std::string& source, const char* kernel,
                 opencl::Grid grid, std::vector<opencl::Argument> inputs, std::size_t bytes) {
  const opencl::Buffer result = device->allocate(bytes);
  inputs.emplace_back(result);
  return {
      [device, launch = device->bind(source, kernel, grid, inputs)] {
        launch();
        device->finish();
      },
      [=, room = untouched<std::byte>(bytes)] { return device->read(result, bytes, room.get()); }};
}

}  // namespace bench::programs
