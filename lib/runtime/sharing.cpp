#include "runtime/sharing.hpp"

#include <ossicle/error.hpp>

#include "runtime/hardware.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

/// Takes a reference of its own.
template <class Wrapper>
Wrapper retained(typename Wrapper::cl_type handle, const char* noun) {
  if (handle == nullptr) throw ArgumentError(text("cannot adopt a null ", noun));
  return Wrapper(handle, true);
}

/// A device, and the caller's queue for it if there is one.
struct Request {
  cl::Context context;
  cl::Device device;
  cl::CommandQueue queue = {};
};

std::shared_ptr<DeviceSet> open_devices(const std::vector<Request>& requests,
                                        const ContextOptions& options) {
  auto devices = std::make_shared<DeviceSet>(options);
  for (const auto& [context, device, queue] : requests) {
    Hardware& hardware = hardware_in(context, device);
    Queue& taken = queue() != nullptr ? hardware.adopt_queue(queue) : hardware.take_queue();
    try {
      devices->add(hardware, options, &taken);
    } catch (const Error&) {
      hardware.return_queue(taken);
      throw;
    }
  }
  return devices;
}

}  // namespace

std::shared_ptr<DeviceSet> devices_in(cl_context context, const ContextOptions& options) {
  const auto held = retained<cl::Context>(context, "context");
  std::vector<cl::Device> devices;
  check(held.getInfo(CL_CONTEXT_DEVICES, &devices), "adopt a context");
  std::vector<Request> requests;
  requests.reserve(devices.size());
  for (const cl::Device& device : devices) requests.push_back({held, device});
  return open_devices(requests, options);
}

std::shared_ptr<DeviceSet> devices_behind(std::span<const cl_command_queue> queues,
                                          const ContextOptions& options) {
  if (queues.empty()) throw ArgumentError("cannot adopt an empty list of queues");
  std::vector<Request> requests;
  for (cl_command_queue handle : queues) {
    const auto queue = retained<cl::CommandQueue>(handle, "queue");
    cl_command_queue_properties properties = 0;
    check(queue.getInfo(CL_QUEUE_PROPERTIES, &properties), "adopt a queue");
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      throw ArgumentError(
          "cannot adopt an out-of-order queue. Adopt its context, and order the work with events");
    }
    requests.push_back(
        {queue.getInfo<CL_QUEUE_CONTEXT>(), queue.getInfo<CL_QUEUE_DEVICE>(), queue});
  }
  return open_devices(requests, options);
}

Adopted adopt_memory(cl_mem object, const DeviceSet& devices) {
  const auto memory = retained<cl::Memory>(object, "memory object");
  cl_mem_flags flags = 0;
  check(memory.getInfo(CL_MEM_FLAGS, &flags), "adopt a memory object");
  const cl::Context context = memory.getInfo<CL_MEM_CONTEXT>();
  Adopted adopted;
  for (std::size_t d = devices.size(); d-- > 0;) {
    if (context_handle(devices[d]) == context()) adopted.device = &devices[d];
  }
  if (adopted.device == nullptr) {
    throw ArgumentError(
        "cannot adopt a memory object of another OpenCL context than the current Context's. Make "
        "one from adopt_context or adopt_queue current first");
  }
  const bool is_buffer = memory.getInfo<CL_MEM_TYPE>() == CL_MEM_OBJECT_BUFFER;
  const Layout image = is_buffer ? nullptr : std::make_shared<ImageLayout>(layout_of(object));
  const std::size_t size =
      image ? image->shape.size() * image->format.pixel_bytes() : memory.getInfo<CL_MEM_SIZE>();
  adopted.memory = Memory::around(object, *adopted.device, size, image);
  adopted.memory->bars_host =
      (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY)) != 0;
  const cl::Memory parent =
      is_buffer ? memory.getInfo<CL_MEM_ASSOCIATED_MEMOBJECT>() : cl::Memory();
  adopted.root = parent() != nullptr ? parent() : object;
  adopted.first_byte = parent() != nullptr ? memory.getInfo<CL_MEM_OFFSET>() : 0;
  adopted.readable = (flags & CL_MEM_WRITE_ONLY) == 0;
  adopted.writable = (flags & CL_MEM_READ_ONLY) == 0;
  return adopted;
}

cl_context context_handle(const Device& device) { return device.hardware().context()(); }

cl_device_id device_handle(const Device& device) { return device.hardware().device()(); }

cl_command_queue queue_handle(const Device& device) { return device.queue().commands()(); }

interop::Event mark(Device& device) {
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(queue_handle(device), 0, nullptr, &marker), "enqueue a marker");
  interop::Event event(marker, [](cl_event held) {
    if (!exiting()) clReleaseEvent(held);
  });
  check(device.queue().commands().flush(), "enqueue a marker");
  return event;
}

void follow(Device& device, cl_event event) {
  if (event == nullptr) return;
  const cl::Event awaited(event, true);
  cl::Context context;
  check(awaited.getInfo(CL_EVENT_CONTEXT, &context), "wait for an event");
  // Events do not cross OpenCL contexts.
  if (context() != context_handle(device)) return check(awaited.wait(), "wait for an event");
  // A command that its queue still holds back would never end.
  if (const cl::CommandQueue other = awaited.getInfo<CL_EVENT_COMMAND_QUEUE>(); other()) {
    check(other.flush(), "wait for an event");
  }
  device.queue().after(awaited);
}

void take_back(Device& device, const Region& region, Use use) {
  region.memory->record(device.queue().submitted(), region.bytes, use);
}

void hand_over(Device& device, const Region& region) {
  region.memory->order(device.queue(), region.bytes, Use::write);
}

}  // namespace ossicle::runtime
