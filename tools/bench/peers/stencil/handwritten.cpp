#include <algorithm>
#include <string>

#include "peers/opencl.hpp"
#include "peers/stencil/stencil.hpp"

namespace bench::stencil {
namespace {

using opencl::Buffer;
using opencl::Launch;
using SharedDevice = std::shared_ptr<opencl::Device>;

constexpr const char* cpu_kernel =
#include "kernels/stencil_cpu.cl.inc"
    ;
constexpr const char* gpu_kernel =
#include "kernels/stencil_gpu.cl.inc"
    ;

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

std::string define(const char* name, std::size_t value) {
  return "#define " + std::string(name) + ' ' + std::to_string(value) + '\n';
}

struct Shape {
  std::string source;
  opencl::Grid grid;
};

Shape gpu_shape(Problem problem) {
  const bool volume = problem.planes > 1;
  const std::size_t width = problem.columns % 4 == 0 ? 4 : 1;
  const bool deep = volume && width == 4;
  const std::size_t height = deep ? 2 : 4;
  const std::size_t depth = deep ? 4 : volume ? 2 : 1;
  const std::size_t lanes = deep ? 32 : 128;
  constexpr std::size_t group = 128;
  const std::size_t across = divide_up(problem.columns, lanes * width);
  const std::size_t down = divide_up(problem.rows, group / lanes * height);
  return {define("WIDTH", width) + define("HEIGHT", height) + define("DEPTH", depth) +
              define("LANES", lanes) + define("GROUP", group) + gpu_kernel,
          {group, {across * down, divide_up(problem.planes, depth)}}};
}

Shape cpu_shape(Problem problem) {
  const std::size_t band = std::max<std::size_t>(
      (problem.planes > 1 ? 16384 : 65536) / problem.columns, problem.planes > 1 ? 1 : 64);
  return {
      define("BAND", band) + define("STREAMING", problem.cells() >= 1 << 22 ? 1 : 0) + cpu_kernel,
      {1, {divide_up(problem.rows, band), 1}}};
}

/// Runs `step(from, to)` from the input on, between two buffers.
template <class Step>
Trial stepping(const SharedDevice& device, Data& data, Problem problem, const Step& step) {
  const std::size_t bytes = problem.cells() * sizeof(float);
  const Buffer result = device->allocate(bytes);
  const Buffer spare = problem.steps > 1 ? device->allocate(bytes) : nullptr;
  std::vector<Launch> launches;
  Buffer from = device->buffer_of(data.x());
  for (std::size_t left = problem.steps; left > 0; --left) {
    const Buffer& to = left % 2 == 1 ? result : spare;
    launches.push_back(step(from, to));
    from = to;
  }
  return {[=] {
            for (const Launch& launch : launches) launch();
            device->finish();
          },
          [=, &data] { return device->read(result, bytes, data.scratch()); }};
}

}  // namespace

Launch one_step(opencl::Device& device, Problem problem, const Buffer& from, const Buffer& to) {
  const bool gpu = device.info().treated_as == ossicle::DeviceKind::gpu;
  const Shape shape = gpu ? gpu_shape(problem) : cpu_shape(problem);
  const std::string source = define("PLANES", problem.planes) + define("ROWS", problem.rows) +
                             define("COLUMNS", problem.columns) + shape.source;
  return device.bind(source, "smooth", shape.grid, {from, to});
}

Trial handwritten(const SharedDevice& device, Data& data, Problem problem) {
  return stepping(device, data, problem, [&](const Buffer& from, const Buffer& to) {
    return one_step(*device, problem, from, to);
  });
}

Trial copies(const SharedDevice& device, Data& data, Problem problem) {
  return stepping(device, data, problem, [&](const Buffer& from, const Buffer& to) -> Launch {
    return [=] { device->copy(from, to, problem.cells() * sizeof(float)); };
  });
}

}  // namespace bench::stencil
