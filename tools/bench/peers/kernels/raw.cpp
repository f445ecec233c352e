#include "peers/kernels/kernels.hpp"
#include "peers/opencl.hpp"

namespace bench::kernels {
namespace {

using opencl::Buffer;
using opencl::require;

Trial into(const std::shared_ptr<opencl::Device>& device, Data& data, const Buffer& z,
           const opencl::Launch& enqueue) {
  return {[=] {
            enqueue();
            device->finish();
          },
          [=, &data] { return device->read(z, data.size() * sizeof(float), data.scratch()); }};
}

}  // namespace

Trial saxpy(const std::shared_ptr<opencl::Device>& device, Data& data, std::size_t launches) {
  const std::size_t size = data.size();
  const std::array buffers{device->allocate(size * sizeof(float)), device->buffer_of(data.x()),
                           device->buffer_of(data.y())};
  const opencl::Kernel kernel = device->kernel(source, "saxpy");
  return into(device, data, buffers[0], [=, queue = device->queue()] {
    const auto set = [&](cl_uint index, std::size_t bytes, const void* value) {
      require(clSetKernelArg(kernel.get(), index, bytes, value), "setting an argument");
    };
    for (std::size_t left = launches; left-- > 0;) {
      for (cl_uint k = 0; k < 3; ++k) {
        cl_mem buffer = buffers[k].get();
        set(k, sizeof(cl_mem), static_cast<const void*>(&buffer));
      }
      const float a = gain(left);
      set(3, sizeof a, &a);
      require(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &size, nullptr, 0, nullptr,
                                     nullptr),
              "launching");
    }
  });
}

Trial mirror(const std::shared_ptr<opencl::Device>& device, Data& data) {
  const Buffer z = device->allocate(data.size() * sizeof(float));
  const std::size_t groups = (data.size() + mirror_group - 1) / mirror_group;
  return into(device, data, z,
              device->bind(source, "mirror", {mirror_group, {groups, 1}},
                           {z, device->buffer_of(data.x()), static_cast<cl_uint>(data.size())}));
}

}  // namespace bench::kernels
