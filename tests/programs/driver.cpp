#include "programs/driver.hpp"

#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

std::atomic<int> kernels = 0;
std::atomic<bool> launches_fail = false;

bool behaves_as(std::string_view mode) {
  const char* variable = std::getenv("PROBE_DRIVER");
  return variable != nullptr && variable == mode;
}

cl_platform_id empty_platform() {
  static int identity = 0;
  return reinterpret_cast<cl_platform_id>(&identity);
}

/// The type of a device that is listed before each platform's own, or 0 for none.
cl_device_type strangers_type() {
  return behaves_as("has-an-accelerator-first")      ? CL_DEVICE_TYPE_ACCELERATOR
         : behaves_as("has-an-integrated-gpu-first") ? CL_DEVICE_TYPE_GPU
                                                     : 0;
}

// Its handle is one more than that of the real device, which answers most questions for it.
bool is_stranger(cl_device_id device) { return reinterpret_cast<std::uintptr_t>(device) % 2 != 0; }

cl_device_id moved(cl_device_id device, int by) {
  return reinterpret_cast<cl_device_id>(reinterpret_cast<char*>(device) + by);
}

template <class T>
cl_int answer(T number, void* value) {
  std::memcpy(value, &number, sizeof number);
  return CL_SUCCESS;
}

cl_int answer(const char* text, size_t room, void* value, size_t* size) {
  const size_t needed = std::strlen(text) + 1;
  if (size != nullptr) *size = needed;
  if (value == nullptr) return CL_SUCCESS;
  if (room < needed) return CL_INVALID_VALUE;
  std::memcpy(value, text, needed);
  return CL_SUCCESS;
}

/// Takes a command, and tells of its failure only in its event.
cl_int drop(cl_command_queue queue, cl_event* event) {
  if (event == nullptr) return CL_SUCCESS;
  cl_context context = nullptr;
  void* const place = static_cast<void*>(&context);
  REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), place, nullptr);
  *event = REAL(clCreateUserEvent)(context, nullptr);
  return REAL(clSetUserEventStatus)(*event, CL_DEVICE_NOT_FOUND);
}

}  // namespace

int driver::kernels_created() { return kernels; }
void driver::fail_launches(bool fail) { launches_fail = fail; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they vary between headers.

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (behaves_as("cuts-the-list-of-drivers")) {
    const cl_int status = REAL(clGetPlatformIDs)(room, platforms, count);
    char* const drivers = std::getenv("OCL_ICD_FILENAMES");
    if (drivers != nullptr) drivers[std::strcspn(drivers, ":")] = '\0';
    return status;
  }
  if (!behaves_as("has-an-empty-platform-first")) {
    return REAL(clGetPlatformIDs)(room, platforms, count);
  }
  cl_uint real_count = 0;
  const cl_int status = REAL(clGetPlatformIDs)(0, nullptr, &real_count);
  if (count != nullptr) *count = real_count + 1;
  if (platforms != nullptr) platforms[0] = empty_platform();
  return room > 1 ? REAL(clGetPlatformIDs)(room - 1, platforms + 1, nullptr) : status;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                         size_t* size) {
  if (platform == empty_platform()) return answer("OpenCL 1.2 Empty", room, value, size);
  if (name == CL_PLATFORM_NAME && behaves_as("old-rusticl"))
    return answer("rusticl", room, value, size);
  return REAL(clGetPlatformInfo)(platform, name, room, value, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  if (platform == empty_platform()) return CL_DEVICE_NOT_FOUND;
  if (strangers_type() == 0) return REAL(clGetDeviceIDs)(platform, type, room, devices, count);
  if (count != nullptr) *count = 2;
  if (room < 2) return CL_SUCCESS;
  const cl_int status = REAL(clGetDeviceIDs)(platform, type, 1, devices + 1, nullptr);
  devices[0] = moved(devices[1], 1);
  return status;
}

cl_int clRetainDevice(cl_device_id device) {
  return is_stranger(device) ? CL_SUCCESS : REAL(clRetainDevice)(device);
}

cl_int clReleaseDevice(cl_device_id device) {
  return is_stranger(device) ? CL_SUCCESS : REAL(clReleaseDevice)(device);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* size) {
  if (name == CL_DRIVER_VERSION && behaves_as("newer")) return answer("9999.1", room, value, size);
  if (name == CL_DRIVER_VERSION && behaves_as("drops-launches"))
    return answer("7.1", room, value, size);
  if (behaves_as("old-rusticl") && (name == CL_DEVICE_NAME || name == CL_DRIVER_VERSION))
    return answer(name == CL_DEVICE_NAME ? "llvmpipe (LLVM 19)" : "25.0.7", room, value, size);
  if (is_stranger(device) || strangers_type() == CL_DEVICE_TYPE_GPU) {
    if (name == CL_DEVICE_TYPE) return answer(strangers_type(), value);
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY) return answer<cl_bool>(is_stranger(device), value);
  }
  return REAL(clGetDeviceInfo)(is_stranger(device) ? moved(device, -1) : device, name, room, value,
                               size);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  if (behaves_as("rejects-binaries")) {
    if (status != nullptr) *status = CL_INVALID_BINARY;
    return nullptr;
  }
  return REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses,
                                         status);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void* value,
                        size_t* size) {
  const cl_int status = REAL(clGetProgramInfo)(program, name, room, value, size);
  if (name == CL_PROGRAM_BINARIES && value != nullptr && behaves_as("dies-after-giving-a-binary")) {
    const rlimit no_core{0, 0};
    const rlimit a_few_bytes{100, 100};
    std::signal(SIGXFSZ, SIG_DFL);  // whoever started the tests may be ignoring it
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &a_few_bytes);
  }
  return status;
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  ++kernels;
  return REAL(clCreateKernel)(program, name, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* events, cl_event* event) {
  if (launches_fail) return CL_INVALID_OPERATION;
  if (behaves_as("drops-launches")) return drop(queue, event);
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count,
                                      events, event);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
