#include "peers/opencl.hpp"
#include "peers/rearrange/rearrange.hpp"

namespace bench::rearrange {
namespace {

using SharedDevice = std::shared_ptr<opencl::Device>;

constexpr const char* kernels =
#include "kernels/rearrange_gpu.cl.inc"
    ;

// As in rearrange_gpu.cl.
constexpr std::size_t group = 256;
constexpr std::size_t side = 64;

/// The kernel's first parameters are the result and `Data::x`.
Trial trial_of(const SharedDevice& device, Data& data, std::size_t size, const char* kernel,
               opencl::Grid grid, const opencl::Argument& third, const opencl::Argument& fourth) {
  const opencl::Buffer result = device->allocate(size * sizeof(float));
  const opencl::Launch launch =
      device->bind(kernels, kernel, grid, {result, device->buffer_of(data.x()), third, fourth});
  return {[=] {
            launch();
            device->finish();
          },
          [=, &data] { return device->read(result, size * sizeof(float), data.scratch()); }};
}

}  // namespace

Trial handwritten(const SharedDevice& device, Data& data, Order& order, Direction direction) {
  return trial_of(device, data, data.size(), direction == Direction::gather ? "gather" : "scatter",
                  {group, {data.size() / (4 * group) + 1, 1}}, device->buffer_of(order),
                  static_cast<cl_uint>(data.size()));
}

Trial handwritten(const SharedDevice& device, Data& data, std::size_t rows, std::size_t columns) {
  return trial_of(device, data, rows * columns, "transpose",
                  {group, {(rows + side - 1) / side, (columns + side - 1) / side}},
                  static_cast<cl_uint>(rows), static_cast<cl_uint>(columns));
}

}  // namespace bench::rearrange
