#include "runtime/gl_sharing.hpp"

#include <array>
#include <bit>

#include "runtime/hardware.hpp"
#include "runtime/sharing.hpp"
#include "support/log.hpp"

namespace ossicle::runtime {
namespace {

cl_context_properties property(const void* handle) {
  return std::bit_cast<cl_context_properties>(handle);
}

/// Null for an object that a plain copy cannot fill.
cl::Memory shared_object(cl_context context, const gl::Target& target) {
  cl_int status = CL_SUCCESS;
  cl::Memory object(target.texture == 0
                        ? clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, target.name, &status)
                        : clCreateFromGLTexture(context, CL_MEM_WRITE_ONLY, target.texture, 0,
                                                target.name, &status),
                    false);
  if (status != CL_SUCCESS) {
    log("OpenGL's object ", target.name, " cannot be shared: ", status_name(status));
    return {};
  }
  if (target.texture == 0) return object;
  // A driver may store GL_RGBA8 with blue first.
  cl_image_format format{};
  check(clGetImageInfo(object(), CL_IMAGE_FORMAT, sizeof format, &format, nullptr),
        "share a texture");
  return format.image_channel_order == CL_BGRA ? cl::Memory() : object;
}

}  // namespace

std::shared_ptr<DeviceSet> open_for_sharing(const Device& device, const gl::Current& with,
                                            const ContextOptions& options) {
  if (!device.info().supports("cl_khr_gl_sharing")) {
    log(device.info().name, " cannot share with OpenGL: its driver lacks cl_khr_gl_sharing");
    return nullptr;
  }
  cl_device_id handle = device_handle(device);
  cl_platform_id platform = nullptr;
  check(clGetDeviceInfo(handle, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                        static_cast<void*>(&platform), nullptr),
        "share with OpenGL");
  const std::array<cl_context_properties, 7> properties{
      CL_CONTEXT_PLATFORM,
      property(platform),
      CL_GL_CONTEXT_KHR,
      property(with.context),
      with.is_egl ? CL_EGL_DISPLAY_KHR : CL_GLX_DISPLAY_KHR,
      property(with.display),
      0};
  cl_int status = CL_SUCCESS;
  const cl::Context context(
      clCreateContext(properties.data(), 1, &handle, nullptr, nullptr, &status));
  if (status == CL_SUCCESS) return devices_in(context(), options);
  log(device.info().name, " cannot share with this OpenGL context: ", status_name(status));
  return nullptr;
}

bool shares(const Device& device, const gl::Current& with) {
  // PoCL 3.1 crashes when it is asked for the properties of a context that has none.
  if (!device.info().supports("cl_khr_gl_sharing")) return false;
  const auto properties = device.hardware().context().getInfo<CL_CONTEXT_PROPERTIES>();
  for (std::size_t i = 0; i + 1 < properties.size(); i += 2) {
    if (properties[i] == CL_GL_CONTEXT_KHR) return properties[i + 1] == property(with.context);
  }
  return false;
}

std::optional<Fence> copy_to_gl(Device& device, cl_mem from, std::size_t offset,
                                const gl::Target& target) {
  const cl::Memory object = shared_object(context_handle(device), target);
  cl_mem to = object();
  if (to == nullptr) return std::nullopt;
  cl_command_queue queue = queue_handle(device);
  check(clEnqueueAcquireGLObjects(queue, 1, &to, 0, nullptr, nullptr), "acquire OpenGL's object");
  const std::array<std::size_t, 3> origin{},
      extents{target.shape.columns, target.shape.rows, target.shape.planes};
  const cl_int copied = target.texture == 0
                            ? clEnqueueCopyBuffer(queue, from, to, offset, target.offset,
                                                  target.bytes, 0, nullptr, nullptr)
                            : clEnqueueCopyBufferToImage(queue, from, to, offset, origin.data(),
                                                         extents.data(), 0, nullptr, nullptr);
  const cl_int released = clEnqueueReleaseGLObjects(queue, 1, &to, 0, nullptr, nullptr);
  const Fence done = device.queue().submitted();
  check(copied, "copy to OpenGL's object");
  check(released, "release OpenGL's object");
  return done;
}

}  // namespace ossicle::runtime
