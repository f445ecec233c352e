#include "peers/opencl.hpp"

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <cstring>
#include <map>
#include <stdexcept>

namespace bench::opencl {
namespace {

constexpr std::size_t pinned_bytes = 4096;

cl::Device find_device(const std::string& selector) {
  std::vector<cl::Platform> platforms;
  require(cl::Platform::get(&platforms), "listing platforms");
  std::vector<cl::Device> devices;
  require(platforms.at(std::stoul(selector)).getDevices(CL_DEVICE_TYPE_ALL, &devices),
          "listing devices");
  return devices.at(std::stoul(selector.substr(selector.find(':') + 1)));
}

cl::Buffer wrapped(const Buffer& buffer) { return cl::Buffer(buffer.get(), true); }

}  // namespace

void require(cl_int status, const char* action) {
  if (status != CL_SUCCESS) {
    throw std::runtime_error("OpenCL error " + std::to_string(status) + " when " + action);
  }
}

struct Device::State {
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  cl::Buffer pinned;
  void* pinned_memory = nullptr;
  std::map<std::string, cl::Program> programs;

  const cl::Program& program(const std::string& source) {
    if (const auto found = programs.find(source); found != programs.end()) return found->second;
    const cl::Program built(context, source);
    if (built.build(device, "-cl-std=CL1.2") != CL_SUCCESS) {
      throw std::runtime_error("a kernel does not build: " +
                               built.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
    }
    return programs[source] = built;
  }
};

Device::Device(const ossicle::DeviceInfo& info) : info_(info), state_(std::make_unique<State>()) {
  State& s = *state_;
  s.device = find_device(info.selector);
  if (s.device.getInfo<CL_DEVICE_NAME>().find(info.name) == std::string::npos) {
    throw std::runtime_error("OpenCL device " + info.selector + " is not " + info.name);
  }
  cl_int status = CL_SUCCESS;
  s.context = cl::Context(s.device, nullptr, nullptr, nullptr, &status);
  require(status, "creating a context");
  s.queue = cl::CommandQueue(s.context, s.device, 0, &status);
  require(status, "creating a queue");
  s.pinned = cl::Buffer(s.context, CL_MEM_ALLOC_HOST_PTR, pinned_bytes, nullptr, &status);
  require(status, "pinning memory");
  s.pinned_memory = s.queue.enqueueMapBuffer(s.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                             pinned_bytes, nullptr, nullptr, &status);
  require(status, "mapping memory");
}

Device::~Device() {
  state_->queue.enqueueUnmapMemObject(state_->pinned, state_->pinned_memory);
  state_->queue.finish();
}

std::string Device::uuid() const {
  std::array<char, CL_UUID_SIZE_KHR> uuid{};
  if (state_->device.getInfo(CL_DEVICE_UUID_KHR, &uuid) != CL_SUCCESS) return {};
  return {uuid.begin(), uuid.end()};
}

cl_command_queue Device::queue() const { return state_->queue(); }

Buffer Device::allocate(std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem memory = clCreateBuffer(state_->context(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
  require(status, "allocating");
  Buffer buffer(memory, clReleaseMemObject);
  require(state_->queue.enqueueFillBuffer(wrapped(buffer), ~cl_uint{0}, 0, bytes), "filling");
  finish();
  return buffer;
}

Kernel Device::kernel(const std::string& source, const char* name) {
  cl_int status = CL_SUCCESS;
  cl_kernel made = clCreateKernel(state_->program(source)(), name, &status);
  require(status, "creating a kernel");
  return {made, clReleaseKernel};
}

Launch Device::bind(const std::string& source, const char* kernel, Grid grid,
                    const std::vector<Argument>& arguments) {
  cl::Kernel bound(this->kernel(source, kernel).get(), true);
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    const auto* buffer = std::get_if<Buffer>(&arguments[i]);
    require(buffer ? bound.setArg(i, wrapped(*buffer))
                   : bound.setArg(i, std::get<cl_uint>(arguments[i])),
            "setting an argument");
  }
  const cl_uint dimensions = grid.groups[1] > 1 ? 2 : 1;
  const std::array<std::size_t, 2> global{grid.groups[0] * grid.group_size, grid.groups[1]};
  const std::array<std::size_t, 2> local{grid.group_size, 1};
  // A kernel does not keep its buffers alive.
  return [=, queue = state_->queue, kept = arguments] {
    require(clEnqueueNDRangeKernel(queue(), bound(), dimensions, nullptr, global.data(),
                                   local.data(), 0, nullptr, nullptr),
            "launching");
  };
}

void Device::copy(const Buffer& from, const Buffer& to, std::size_t bytes) {
  require(state_->queue.enqueueCopyBuffer(wrapped(from), wrapped(to), 0, 0, bytes), "copying");
}

void Device::zero(const Buffer& buffer, std::size_t bytes) {
  require(state_->queue.enqueueFillBuffer(wrapped(buffer), cl_uint{0}, 0, bytes), "filling");
}

void Device::write(const Buffer& buffer, Bytes bytes) {
  require(state_->queue.enqueueWriteBuffer(wrapped(buffer), CL_TRUE, 0, bytes.size(), bytes.data()),
          "writing");
  finish();
}

Bytes Device::read(const Buffer& buffer, std::size_t bytes, void* to) {
  require(state_->queue.enqueueReadBuffer(wrapped(buffer), CL_TRUE, 0, bytes, to), "reading");
  return {static_cast<const std::byte*>(to), bytes};
}

void Device::read_value(const Buffer& buffer, std::size_t bytes, void* to) {
  std::memcpy(to, read(buffer, bytes, state_->pinned_memory).data(), bytes);
}

void Device::finish() { require(state_->queue.finish(), "waiting"); }

}  // namespace bench::opencl
