#pragma once

#include <ossicle/interop.hpp>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "support/support.hpp"

// For tests in which plain OpenCL calls are the other party.

namespace ossicle::test {

inline void ok(cl_int status) { EXPECT_EQ(status, CL_SUCCESS); }

inline std::vector<int> read(cl_command_queue queue, cl_mem buffer, std::size_t count,
                             std::size_t offset = 0) {
  std::vector<int> values(count);
  ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, count * 4, values.data(), 0, nullptr,
                         nullptr));
  return values;
}

inline const auto& plus() {
  static const Map<int(int)> map{"int func(int v, int more) { return v + more; }"};
  return map;
}

inline std::vector<int> plus(std::vector<int> values, int more) {
  for (int& value : values) value += more;
  return values;
}

}  // namespace ossicle::test
