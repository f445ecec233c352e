#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "peers/programs/programs.hpp"

namespace bench::programs {
namespace {

using opencl::Argument;
using opencl::Buffer;
using opencl::Launch;

constexpr const char* totals =
#include "kernels/programs.cl.inc"
    ;
constexpr const char* cpu_kernels =
#include "kernels/programs_cpu.cl.inc"
    ;
constexpr const char* gpu_kernels =
#include "kernels/programs_gpu.cl.inc"
    ;
constexpr const char* cpu_solver =
#include "kernels/small_cg_cpu.cl.inc"
    ;
constexpr const char* gpu_solver =
#include "kernels/small_cg_gpu.cl.inc"
    ;

// Up to here, one more launch would cost more than it saves a single group.
constexpr std::size_t gpu_parts_in_one_group = 8192;
// Their totals are joined one after the other.
constexpr std::size_t most_cpu_tasks = 4096;
// The widest Total in programs.cl.
constexpr std::size_t total_bytes = 4 * sizeof(float);

/// A program's first kernel, each of whose groups leaves a Total in a further, last argument.
struct Pass {
  std::string defines;
  const char* kernel;
  std::size_t groups;
  std::vector<Argument> arguments;
};

/// Runs the pass, joins its totals, and reads the first `floats` of the result.
Trial folding(const SharedDevice& device, Pass pass, std::size_t floats) {
  const bool gpu = has_gpu_shapes(device);
  const std::size_t group = gpu ? gpu_group : 1;
  const std::string source =
      pass.defines + preamble(device) + totals + (gpu ? gpu_kernels : cpu_kernels);

  Buffer parts = device->allocate(pass.groups * total_bytes);
  pass.arguments.emplace_back(parts);
  std::vector launches{
      device->bind(source, pass.kernel, {group, {pass.groups, 1}}, pass.arguments)};
  for (std::size_t count = pass.groups; count > 1;) {
    const std::size_t fewer =
        gpu && count > gpu_parts_in_one_group ? divide_up(count, 8 * group) : 1;
    const Buffer joined = device->allocate(fewer * total_bytes);
    launches.push_back(
        device->bind(source, "join_parts", {group, {fewer, 1}}, {parts, narrow(count), joined}));
    parts = joined;
    count = fewer;
  }
  const auto values = std::make_shared<std::vector<float>>(floats);
  return {[=] {
            for (const Launch& launch : launches) launch();
            device->read_value(parts, floats * sizeof(float), values->data());
          },
          [=] { return std::as_bytes(std::span(*values)); }};
}

std::size_t cpu_tasks(std::size_t size) {
  return std::min(divide_up(size, cpu_task), most_cpu_tasks);
}

Trial fold_in_any_order(const SharedDevice& device, const char* program, Input<float>& x,
                        std::size_t floats) {
  constexpr std::size_t loads = 4;
  const std::size_t size = x.host().size();
  const std::size_t groups =
      has_gpu_shapes(device)
          ? std::min(divide_up(size, 4 * loads * gpu_group), 32 * device->info().compute_units)
          : cpu_tasks(size);
  return folding(device,
                 {define(program) + define("LOADS", loads),
                  "fold",
                  groups,
                  {device->buffer_of(x), narrow(size)}},
                 floats);
}

struct Tiling {
  std::string defines;
  std::size_t groups;
};

Tiling gpu_tiling(Plate plate) {
  const std::size_t width = plate.columns % 4 == 0 ? 4 : 1;
  const std::size_t height = width == 4 ? 4 : 8;
  return {define("WIDTH", width) + define("HEIGHT", height),
          divide_up(plate.columns, gpu_group * width) * divide_up(plate.rows, height)};
}

Tiling cpu_tiling(Plate plate) {
  const std::size_t height = std::max<std::size_t>(2 * cpu_task / plate.columns, 64);
  return {define("HEIGHT", height) + streaming_for(plate.cells()), divide_up(plate.rows, height)};
}

}  // namespace

Trial statistics(const SharedDevice& device, Input<float>& x) {
  return fold_in_any_order(device, "STATISTICS", x, 4);
}

Trial filtered_sum(const SharedDevice& device, Input<float>& x) {
  return fold_in_any_order(device, "FILTERED_SUM", x, 1);
}

Trial option_prices(const SharedDevice& device, Input<float>& spots) {
  return fold_in_any_order(device, "OPTION_PRICES", spots, 1);
}

Trial drawdown(const SharedDevice& device, Input<float>& x) {
  constexpr std::size_t loads = 7;
  const std::size_t size = x.host().size();
  const std::size_t groups =
      has_gpu_shapes(device) ? divide_up(size, 4 * loads * gpu_group) : cpu_tasks(size);
  return folding(device,
                 {define("DRAWDOWN") + define("LOADS", loads),
                  "fold",
                  groups,
                  {device->buffer_of(x), narrow(size)}},
                 1);
}

Trial jacobi(const SharedDevice& device, Data& data, Plate plate) {
  const std::size_t cells = plate.cells();
  const Tiling tiling = has_gpu_shapes(device) ? gpu_tiling(plate) : cpu_tiling(plate);
  const Buffer next = device->allocate(cells * sizeof(float));
  const Trial change = folding(device,
                               {define("JACOBI") + define("ROWS", plate.rows) +
                                    define("COLUMNS", plate.columns) + tiling.defines,
                                "relax",
                                tiling.groups,
                                {device->buffer_of(data.x()), next}},
                               1);
  return {change.run, [=, both = untouched<float>(cells + 1)] {
            device->read(next, cells * sizeof(float), both.get());
            parallel_copy(change.result(), both.get() + cells);
            return std::as_bytes(std::span(both.get(), cells + 1));
          }};
}

Trial small_cg(const SharedDevice& device, Data& data) {
  constexpr std::size_t side = small_poisson.side, block = 8;
  const std::size_t bytes = small_poisson.cells() * sizeof(float);
  const bool gpu = has_gpu_shapes(device);
  const Buffer x = device->allocate(bytes);
  std::vector<Argument> arguments{device->buffer_of(data.x()), narrow(small_poisson.iterations), x};
  if (!gpu) arguments.emplace_back(device->allocate(4 * bytes));
  const Launch solve =
      device->bind(define("SIDE", side) + define("BLOCK", block) + (gpu ? gpu_solver : cpu_solver),
                   "solve", {gpu ? (side / block) * (side / block) : 1, {1, 1}}, arguments);
  return {[=] {
            solve();
            device->finish();
          },
          [=, &data] { return device->read(x, bytes, data.scratch()); }};
}

}  // namespace bench::programs
