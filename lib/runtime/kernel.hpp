#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "runtime/device.hpp"
#include "runtime/memory.hpp"

struct _cl_kernel;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace ossicle::runtime {

struct Trial;
class Turns;

/// The private memory that a work-item may take.
struct PrivateBytes {
  std::size_t alone = 0;
  /// Here the calls of a function may not be able to share theirs.
  std::size_t in_a_group = 0;
};

struct KernelSource {
  std::string text;
  std::string options;
  std::string name;
  /// For the log and for errors.
  std::string description;
  PrivateBytes private_bytes = {};
};

struct Grid {
  std::array<std::size_t, 3> groups{1, 1, 1};
  std::array<std::size_t, 3> group_size{1, 1, 1};
  std::array<std::size_t, 3> offset{};
  /// 0 for as few as it needs.
  unsigned dimensions = 0;
  /// The driver gathers the work-items into groups as it likes.
  bool any_groups = false;
};

/// Builds a kernel from its text, past the caches, and returns what the driver has to say.
std::string build_log(Device& device, const KernelSource& source);

/// Waits until no thread is building. It needs the Lock, and lets go of it meanwhile.
void await_builds();

/// A built kernel. It lives as long as its Hardware.
class Kernel {
 public:
  /// Takes the kernel from memory, else from the disk cache, else builds it without the Lock.
  static Kernel& get(Device& device, const KernelSource& source);

  /// A key stands for a source that need not be generated again. Null until a kernel has it.
  static Kernel* find(const Device& device, std::string_view key);
  void file_under(const Device& device, std::string_view key);

  Kernel(Device& device, const KernelSource& source);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// May be lower than the device's, for a kernel with many registers or large private arrays.
  std::size_t max_work_group_size() const { return max_work_group_size_; }
  /// What that will be, if it is known without a build.
  static std::optional<std::size_t> foreseen_group_size(const Device& device,
                                                        const KernelSource& source);

  /// Arguments are set in order, after `restart`.
  void restart();
  void add_value(const void* value, std::size_t size);
  void add_local(std::size_t size);
  /// Adds the region's buffer, and returns the byte at which the region begins in it.
  std::uint64_t add_region(const Device& device, const Region& region, Use use);

  /// Enqueues it after the commands that conflict with its regions.
  void launch(Device& device, const Grid& grid);

 private:
  void require_room(const Grid& grid) const;
  void set_next(std::size_t size, const void* value);
  void change_next(std::string_view identity, std::size_t size, const void* value);

  const Hardware& hardware_;
  std::string description_;
  _cl_kernel* kernel_ = nullptr;
  /// The most work-items in a group for whose private memory the driver has room.
  std::size_t items_with_room_;
  std::size_t max_work_group_size_ = 0;
  /// Null unless the driver needs them.
  std::unique_ptr<Turns> turns_;
  std::shared_ptr<Trial> trial_;
  unsigned next_ = 0;
  /// The last value of each argument, or its buffer's serial. Most repeat, and comparing is cheaper
  /// than setting.
  std::vector<std::string> values_;
  std::vector<std::pair<Region, Use>> regions_;
};

}  // namespace ossicle::runtime
