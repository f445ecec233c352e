#include <stdexcept>
#include <string>

#include "peers/backprojection/backprojection.hpp"
#include "peers/opencl.hpp"

namespace bench::backprojection {
namespace {

using opencl::Buffer;

constexpr const char* cpu_kernel =
#include "kernels/backprojection_cpu.cl.inc"
    ;
constexpr const char* gpu_kernel =
#include "kernels/backprojection_gpu.cl.inc"
    ;

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

std::string define(const char* name, std::size_t value) {
  return "#define " + std::string(name) + ' ' + std::to_string(value) + '\n';
}

Buffer uploaded(opencl::Device& device, Bytes bytes) {
  Buffer buffer = device.allocate(bytes.size());
  device.write(buffer, bytes);
  return buffer;
}

Buffer image_array(opencl::Device& device, const Scan& scan) {
  cl_context context = nullptr;
  clGetCommandQueueInfo(device.queue(), CL_QUEUE_CONTEXT, sizeof(cl_context),
                        static_cast<void*>(&context), nullptr);
  const cl_image_format format{CL_R, CL_FLOAT};
  cl_image_desc sizes{};
  sizes.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY;
  sizes.image_width = sizes.image_height = scan.side;
  sizes.image_array_size = Scan::projections;
  cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &sizes,
                               const_cast<float*>(scan.pixels.data()), nullptr);
  if (image == nullptr) throw std::runtime_error("cannot make an image array");
  return {image, clReleaseMemObject};
}

}  // namespace

Trial handwritten(const std::shared_ptr<opencl::Device>& device, Data& data, const Scan& scan,
                  bool textures) {
  const std::size_t side = scan.side;
  std::string source = define("SIDE", side);
  opencl::Grid grid{1, {side, 1}};
  if (device->info().treated_as == ossicle::DeviceKind::gpu) {
    const std::size_t group = 256, width = textures ? 32 : 8, depth = 8;
    source += define("TEXTURES", textures ? 1 : 0) + define("GROUP", group) +
              define("UNROLL", textures ? 2 : 4) + define("WIDTH", width) + define("DEPTH", depth) +
              gpu_kernel;
    grid = {group,
            {divide_up(side, width) * divide_up(side, group / width), divide_up(side, depth)}};
  } else {
    source += cpu_kernel;
  }

  const std::size_t bytes = scan.voxels() * sizeof(float);
  const Buffer volume = device->allocate(bytes);
  const std::vector<float> padded = scan.padded();
  const Buffer frames =
      textures ? image_array(*device, scan) : uploaded(*device, std::as_bytes(std::span(padded)));
  const Buffer maps = uploaded(*device, std::as_bytes(std::span(scan.maps)));
  std::vector<opencl::Launch> launches;
  for (cl_uint first = 0; first < Scan::projections; first += 16) {
    launches.push_back(device->bind(source, "backproject", grid, {volume, frames, maps, first}));
  }
  return {[=] {
            for (const opencl::Launch& launch : launches) launch();
            device->finish();
          },
          [=, &data] { return device->read(volume, bytes, data.scratch()); },
          [=] {
            device->zero(volume, bytes);
            device->finish();
          }};
}

}  // namespace bench::backprojection
