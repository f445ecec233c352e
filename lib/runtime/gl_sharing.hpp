#pragma once

#include <optional>

#include <ossicle/interop.hpp>

#include "runtime/device.hpp"
#include "runtime/opengl.hpp"

// OpenCL's extension `cl_khr_gl_sharing`. All functions need the Lock.
namespace ossicle::runtime {

/// The device in a new OpenCL context that shares with OpenGL's. Null if its driver cannot do that.
std::shared_ptr<DeviceSet> open_for_sharing(const Device& device, const gl::Current& with,
                                            const ContextOptions& options);

bool shares(const Device& device, const gl::Current& with);

/// Begins to copy from a buffer, once OpenGL has finished with the target. Gives nothing if the
/// driver cannot share this object.
std::optional<Fence> copy_to_gl(Device& device, cl_mem from, std::size_t offset,
                                const gl::Target& target);

}  // namespace ossicle::runtime
