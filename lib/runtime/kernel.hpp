#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "runtime/device.hpp"
#include "runtime/memory.hpp"

struct _cl_kernel;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace ossicle::runtime {

struct KernelSource {
  std::string text;
  std::string options;
  std::string name;
  /// For the log and for errors.
  std::string description;
};

struct Grid {
  std::array<std::size_t, 3> groups{1, 1, 1};
  std::array<std::size_t, 3> group_size{1, 1, 1};
  std::array<std::size_t, 3> offset{};
  /// 0 for as few as it needs.
  unsigned dimensions = 0;
  /// The driver gathers the work-items into groups as it likes.
  bool any_groups = false;

  bool operator==(const Grid&) const = default;
};

/// Builds a kernel from its text, past the caches, and returns what the driver has to say.
std::string build_log(Device& device, const KernelSource& source);

/// A built kernel. It lives as long as its Hardware.
class Kernel {
 public:
  /// Takes the kernel from memory, else from the disk cache, else builds it.
  static Kernel& get(Device& device, const KernelSource& source);

  Kernel(_cl_kernel* kernel, const Hardware& hardware);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// May be lower than the device's, for a kernel with many registers.
  std::size_t max_work_group_size() const { return max_work_group_size_; }

  /// Arguments are set in order, after `restart`.
  void restart();
  void add_value(const void* value, std::size_t size);
  void add_local(std::size_t size);
  /// Adds the region's buffer, and returns the byte at which the region begins in it.
  std::uint64_t add_region(const Device& device, const Region& region, Use use);

  /// Enqueues it after the commands that conflict with its regions.
  void launch(Device& device, const Grid& grid);

 private:
  bool must_run_alone(const Device& device, const Grid& grid, std::size_t width);
  void set_next(std::size_t size, const void* value);
  void change_next(std::string_view identity, std::size_t size, const void* value);

  _cl_kernel* kernel_;
  std::size_t max_work_group_size_;
  /// On PoCL: for each size of group, the widest grid so far.
  std::map<std::array<std::size_t, 3>, std::size_t> widest_;
  Grid last_grid_;
  unsigned next_ = 0;
  /// The last value of each argument, or its buffer's serial. Most repeat, and comparing is cheaper
  /// than setting.
  std::vector<std::string> values_;
  std::vector<std::pair<Region, Use>> regions_;
};

}  // namespace ossicle::runtime
