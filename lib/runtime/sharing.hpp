#pragma once

#include <ossicle/interop.hpp>

#include "runtime/device.hpp"

// The OpenCL objects that Ossicle has in common with the caller. All functions need the Lock, and
// throw ArgumentError for a handle that cannot be used.
namespace ossicle::runtime {

std::shared_ptr<DeviceSet> devices_in(cl_context context, const ContextOptions& options);
std::shared_ptr<DeviceSet> devices_behind(std::span<const cl_command_queue> queues,
                                          const ContextOptions& options);

/// One of the caller's buffers or images.
struct Adopted {
  std::shared_ptr<Memory> memory;
  /// The first that can use it.
  Device* device = nullptr;
  /// The object, or for a sub-buffer its parent, and where it begins in that.
  const void* root = nullptr;
  std::size_t first_byte = 0;
  bool readable = true;
  bool writable = true;
};
Adopted adopt_memory(cl_mem object, const DeviceSet& devices);

cl_context context_handle(const Device& device);
cl_device_id device_handle(const Device& device);
cl_command_queue queue_handle(const Device& device);

/// See `interop::Handles`.
interop::Event mark(Device& device);
void follow(Device& device, cl_event event);

}  // namespace ossicle::runtime
