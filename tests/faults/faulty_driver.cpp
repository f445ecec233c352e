#include "faults/faulty_driver.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define REAL(function) real<&(function)>(#function)

namespace {

using ossicle::test::Fault;

ossicle::test::FaultyDriver* current = nullptr;
thread_local const ossicle::test::Meanwhile* meanwhile = nullptr;
std::atomic<const ossicle::test::Meanwhile*> meanwhile_anywhere = nullptr;
std::atomic<std::ptrdiff_t> references = 0;

template <auto Function>
auto real(const char* name) {
  static const auto found = reinterpret_cast<decltype(Function)>(dlsym(RTLD_NEXT, name));
  return found;
}

bool fails(Fault kind) { return current != nullptr && current->fails(kind); }

void linger(Fault kind) {
  if (meanwhile != nullptr) meanwhile->run_in(kind);
  if (const auto* anywhere = meanwhile_anywhere.load()) anywhere->run_in(kind);
}

bool fails_to_make(Fault kind, cl_int* status) {
  if (!fails(kind)) return false;
  if (status != nullptr) *status = CL_OUT_OF_HOST_MEMORY;
  return true;
}

cl_mem counted(cl_mem memory) {
  if (memory != nullptr) ++references;
  return memory;
}

}  // namespace

namespace ossicle::test {

FaultyDriver::FaultyDriver(Fault kind, std::size_t spared, bool lasts)
    : kind_(kind), spared_(spared), lasts_(lasts) {
  current = this;
}

FaultyDriver::~FaultyDriver() { current = nullptr; }

bool FaultyDriver::fails(Fault kind) {
  if (kind != kind_) return false;
  const std::size_t call = calls_++;
  return lasts_ ? call >= spared_ : call == spared_;
}

Meanwhile::Meanwhile(Fault kind, std::function<void()> action, Threads threads)
    : kind_(kind), action_(std::move(action)) {
  if (threads == Threads::all) {
    meanwhile_anywhere = this;
  } else {
    meanwhile = this;
  }
}

Meanwhile::~Meanwhile() { meanwhile_anywhere = meanwhile = nullptr; }

std::ptrdiff_t memory_references() { return references; }

}  // namespace ossicle::test

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they vary between headers.

// Under another name, a platform is treated with that driver's precautions.
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void* value,
                         size_t* size) {
  const char* name = what == CL_PLATFORM_NAME ? std::getenv("OSSICLE_TEST_PLATFORM") : nullptr;
  if (name == nullptr) return REAL(clGetPlatformInfo)(platform, what, room, value, size);
  if (size != nullptr) *size = std::strlen(name) + 1;
  if (value != nullptr) std::snprintf(static_cast<char*>(value), room, "%s", name);
  return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  return counted(fails_to_make(Fault::allocation, status)
                     ? nullptr
                     : REAL(clCreateBuffer)(context, flags, size, host, status));
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* shape, void* host, cl_int* status) {
  return counted(fails_to_make(Fault::allocation, status)
                     ? nullptr
                     : REAL(clCreateImage)(context, flags, format, shape, host, status));
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return fails_to_make(Fault::allocation, status)
             ? nullptr
             : REAL(clCreateCommandQueue)(context, device, properties, status);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  return fails_to_make(Fault::build, status)
             ? nullptr
             : REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*done)(cl_program, void*), void* data) {
  if (fails(Fault::build)) return CL_OUT_OF_RESOURCES;
  linger(Fault::build);
  return REAL(clBuildProgram)(program, count, devices, options, done, data);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return fails_to_make(Fault::build, status) ? nullptr
                                             : REAL(clCreateKernel)(program, name, status);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (fails(Fault::enqueue)) return CL_OUT_OF_RESOURCES;
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* after, cl_event* event) {
  if (fails(Fault::enqueue)) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count,
                                      after, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                            size_t size, const void* from, cl_uint count, const cl_event* after,
                            cl_event* event) {
  if (fails(Fault::enqueue)) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueWriteBuffer)(queue, to, blocks, offset, size, from, count, after, event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint count, const cl_event* after,
                           cl_event* event) {
  if (fails(Fault::enqueue)) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, size, count, after,
                                   event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem to, const void* pattern, size_t width,
                           size_t offset, size_t size, cl_uint count, const cl_event* after,
                           cl_event* event) {
  if (fails(Fault::enqueue)) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueFillBuffer)(queue, to, pattern, width, offset, size, count, after, event);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* after,
                                   cl_event* event) {
  if (fails(Fault::enqueue)) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueMarkerWithWaitList)(queue, count, after, event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* after,
                                    cl_event* event) {
  if (fails(Fault::enqueue)) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueBarrierWithWaitList)(queue, count, after, event);
}

cl_int clFlush(cl_command_queue queue) {
  if (fails(Fault::enqueue)) return CL_OUT_OF_RESOURCES;
  return REAL(clFlush)(queue);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                           size_t size, void* to, cl_uint count, const cl_event* after,
                           cl_event* event) {
  if (fails(Fault::read)) return CL_OUT_OF_RESOURCES;
  if (blocks == CL_TRUE) linger(Fault::read);
  return REAL(clEnqueueReadBuffer)(queue, from, blocks, offset, size, to, count, after, event);
}

// A wait that fails has ended all the same.

cl_int clFinish(cl_command_queue queue) {
  linger(Fault::read);
  const cl_int status = REAL(clFinish)(queue);
  return fails(Fault::read) ? CL_OUT_OF_RESOURCES : status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  linger(Fault::read);
  const cl_int status = REAL(clWaitForEvents)(count, events);
  return fails(Fault::read) ? CL_OUT_OF_RESOURCES : status;
}

cl_int clRetainMemObject(cl_mem memory) { return REAL(clRetainMemObject)(counted(memory)); }

cl_int clReleaseMemObject(cl_mem memory) {
  --references;
  return REAL(clReleaseMemObject)(memory);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
