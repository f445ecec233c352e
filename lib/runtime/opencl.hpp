#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

namespace ossicle::runtime {

/// The name of an OpenCL status, such as `CL_OUT_OF_RESOURCES`.
std::string status_name(cl_int status);

/// Throws OutOfMemory or DeviceError for a status that is a failure.
[[noreturn]] void fail(cl_int status, const char* action);

/// `action` completes "cannot ...".
inline void check(cl_int status, const char* action) {
  if (status != CL_SUCCESS) fail(status, action);
}

}  // namespace ossicle::runtime
