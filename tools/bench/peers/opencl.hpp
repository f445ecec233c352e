#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include <ossicle/context.hpp>

#include "data.hpp"

namespace bench::opencl {

using Buffer = std::shared_ptr<std::remove_pointer_t<cl_mem>>;
using Kernel = std::shared_ptr<std::remove_pointer_t<cl_kernel>>;
using Argument = std::variant<Buffer, cl_uint>;

/// Throws for a status that is a failure.
void require(cl_int status, const char* action);

/// Enqueues one kernel whose arguments are already set.
using Launch = std::function<void()>;

struct Grid {
  std::size_t group_size;
  std::array<std::size_t, 2> groups;

  std::size_t group_count() const { return groups[0] * groups[1]; }
};

/// The device that Ossicle runs on, with a context and a queue for the peers.
class Device {
 public:
  explicit Device(const ossicle::DeviceInfo& info);
  ~Device();

  const ossicle::DeviceInfo& info() const { return info_; }
  /// 16 bytes, or none if the driver does not say.
  std::string uuid() const;
  cl_command_queue queue() const;

  /// With every bit set, which is NaN for floats.
  Buffer allocate(std::size_t bytes);

  template <class T>
  Buffer buffer_of(Input<T>& input) {
    return input.template shared_copy<Buffer>([this](std::span<const T> elements) {
      Buffer buffer = allocate(elements.size_bytes());
      write(buffer, std::as_bytes(elements));
      return buffer;
    });
  }

  /// Both build each source once.
  Kernel kernel(const std::string& source, const char* name);
  Launch bind(const std::string& source, const char* kernel, Grid grid,
              const std::vector<Argument>& arguments);

  // These only enqueue.
  void copy(const Buffer& from, const Buffer& to, std::size_t bytes);
  void zero(const Buffer& buffer, std::size_t bytes);

  // These wait.
  void write(const Buffer& buffer, Bytes bytes);
  Bytes read(const Buffer& buffer, std::size_t bytes, void* to);
  /// For a reduction's value: reads through pinned memory, which is quicker on a GPU.
  void read_value(const Buffer& buffer, std::size_t bytes, void* to);
  void finish();

 private:
  struct State;

  ossicle::DeviceInfo info_;
  std::unique_ptr<State> state_;
};

}  // namespace bench::opencl
