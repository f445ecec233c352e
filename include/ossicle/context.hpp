#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ossicle/detail/export.hpp>

namespace ossicle {

namespace detail {
struct Membership;
class Transport;
}  // namespace detail
namespace runtime {
class DeviceSet;
}

enum class DeviceKind : std::uint8_t { cpu, gpu };

struct DeviceInfo {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  /// The selector that picks this device alone, such as `1:0`.
  std::string selector;
  /// What the hardware is, and which kernel shapes it gets.
  DeviceKind kind = DeviceKind::cpu;
  DeviceKind treated_as = DeviceKind::cpu;
  bool shares_host_memory = false;
  std::size_t compute_units = 1;
  std::size_t max_work_group_size = 1;
  std::size_t memory = 0;
  std::size_t max_allocation = 0;
  std::size_t local_memory = 0;
  std::vector<std::string> extensions;
  /// It is neither a CPU nor a GPU, and counts as a GPU.
  bool accelerator = false;

  OSSICLE_API bool supports(std::string_view extension) const;
};

/// What a context has done since it was made, or since `reset_stats()`.
struct Stats {
  std::uint64_t launches = 0;
  /// Programs compiled from source, and programs taken from the disk cache instead.
  std::uint64_t builds = 0;
  std::uint64_t binaries_loaded = 0;
  std::uint64_t bytes_uploaded = 0;
  std::uint64_t bytes_downloaded = 0;
  std::uint64_t bytes_between_devices = 0;
  /// Memory that the devices use for containers and scratch, now and at most. Host memory counts
  /// once a CPU device works on it; idle pooled buffers do not.
  std::uint64_t bytes_allocated = 0;
  std::uint64_t peak_bytes_allocated = 0;
  /// The elements that this rank has sent to others; see mpi.hpp.
  std::uint64_t bytes_between_ranks = 0;
  std::uint64_t messages_between_ranks = 0;
};

/// Ways to make a context's devices look smaller than they are, or like another kind.
struct ContextOptions {
  /// `gpu` gives GPU kernel shapes and real copies on any device. Default: `OSSICLE_TREAT_AS`.
  std::optional<DeviceKind> treat_as = std::nullopt;
  /// Whether calls are deferred and fused. Default: yes, unless `OSSICLE_FUSION` is `off`.
  std::optional<bool> fusion = std::nullopt;
  /// Limits for each device; 0 leaves the device's own. `max_memory` is in bytes.
  std::size_t max_work_group_size = 0;
  std::size_t max_memory = 0;
  /// Extensions to do without, such as `cl_khr_fp64`.
  std::vector<std::string> hidden_extensions = {};
  /// `false` gives NVIDIA's cards the kernels of other vendors' GPUs. Default: `true`, unless
  /// `OSSICLE_VENDOR_PATHS` is `off`.
  std::optional<bool> vendor_paths = std::nullopt;
};

/// A list of devices that calls are spread over. Copies refer to the same devices. Containers
/// belong to no context: they keep their data when one is destroyed, and work with any other.
class OSSICLE_API Context {
 public:
  class Scope;

  /// The devices in `OSSICLE_DEVICES`; unset, the GPUs of the best platform, else the first CPU.
  Context();

  /// A comma-separated list of `gpu` (every GPU), `cpu` (the first CPU), `all`, or
  /// `platform:device`, where the platform is a number or part of its name. A repeated entry
  /// gives a further logical device. An empty list gives the default.
  explicit Context(std::string_view devices, const ContextOptions& options = {});

  // Moving copies, so that no Context is ever without devices.
  Context(const Context&) = default;
  Context& operator=(const Context&) = default;
  ~Context() = default;

  /// The context of this thread's innermost Scope, else the process's default context.
  static Context& current();

  /// Replaces the default context for all threads, none of which may be using it, and ends the
  /// references to it. After `std::nullopt`, a new one is made when it is needed.
  static void set_default(const std::optional<Context>& context);

  /// The devices that `Context(devices)` would have. It opens none of them.
  static std::vector<DeviceInfo> find(std::string_view devices);

  std::size_t device_count() const;
  const std::vector<DeviceInfo>& devices() const;

  /// Computes every live result, waits for the devices, and throws what went wrong on the way.
  void finish() const;

  Stats stats() const;
  /// Zeroes the counters and lowers the peak to what is allocated now.
  void reset_stats() const;

 protected:
  Context(std::string_view devices, const ContextOptions& options, const detail::Membership& ranks);
  explicit Context(std::shared_ptr<runtime::DeviceSet> devices);

 private:
  friend const std::shared_ptr<runtime::DeviceSet>& devices_of(const Context& context) {
    return context.devices_;
  }

  std::shared_ptr<runtime::DeviceSet> devices_;
};

/// Makes a context this thread's `Context::current()` while it lives.
class OSSICLE_API Context::Scope {
 public:
  explicit Scope(const Context& context);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  friend class Context;

  Context context_;
  Scope* outer_;
};

}  // namespace ossicle
