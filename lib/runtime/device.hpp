#pragma once

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <ossicle/context.hpp>

#include "runtime/fence.hpp"
#include "runtime/pool.hpp"

namespace ossicle::runtime {

class Hardware;
class Ranks;

inline constexpr std::string_view pocl_platform = "Portable Computing Language";

enum class Vendor : std::uint8_t { other, nvidia, amd, intel };

/// A macro's name and value.
using Macro = std::pair<std::string, std::string>;

/// What planners need to know about a device beyond its DeviceInfo.
struct Traits {
  Vendor vendor = Vendor::other;
  /// NVIDIA's driver on Volta or newer: kernels may hold PTX, and groups progress side by side.
  bool inline_ptx = false;
  /// A CPU's driver that runs each group in one of the host's threads, so that groups can hand each
  /// other results within a launch.
  bool threads = false;
  /// It takes `-cl-fp32-correctly-rounded-divide-sqrt`.
  bool exact_division = false;
  bool doubles = false;
  bool halves = false;
  /// The most parameters of each kind that a kernel can have; 0 on a device without images.
  std::size_t max_read_images = 0;
  std::size_t max_written_images = 0;
  std::size_t max_samplers = 0;
  std::size_t max_parameter_bytes = 0;
  std::size_t max_constant_bytes = 0;
  std::size_t max_constant_arguments = 0;
  /// The most work-items of a group along each dimension.
  std::vector<std::size_t> max_group_extents;
  /// The driver's macros that a source may test.
  std::vector<Macro> macros;
  /// Names everything that a compiled binary depends on.
  std::string compiler;
};

/// A logical device: its own queue and buffers on a piece of hardware.
class Device : public std::enable_shared_from_this<Device> {
 public:
  /// `queue` is one that the hardware has handed out for it, or null.
  Device(Hardware& hardware, const ContextOptions& options, std::size_t index,
         std::shared_ptr<Stats> stats, Queue* queue);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const DeviceInfo& info() const { return info_; }
  const Traits& traits() const { return traits_; }
  /// Its place in the context.
  std::size_t index() const { return index_; }
  bool wants_gpu_shapes() const { return info_.treated_as == DeviceKind::gpu; }
  bool groups_are_threads() const { return traits_.threads && !wants_gpu_shapes(); }
  bool shares_host_memory() const { return info_.shares_host_memory; }

  Hardware& hardware() const { return *hardware_; }
  Queue& queue() const { return *queue_; }
  /// A second queue, for transfers that overlap with kernels.
  Queue& side_queue() { return side_queue(0); }
  /// A third one, for downloads that overlap with those.
  Queue& download_queue() { return side_queue(1); }
  Fences pending_work() const;
  /// The counters of its context, which containers keep alive.
  const std::shared_ptr<Stats>& stats() const { return stats_; }

  /// A buffer or image in the device's own memory. It returns to the pool when the last owner lets
  /// go.
  std::shared_ptr<Memory> allocate(std::size_t bytes, const Layout& image = nullptr);

  /// A word in its own memory that is 0 between launches, in which groups count themselves.
  Region counter();

  /// See `Queue::await_turn`.
  void await_turn() const;

  std::size_t free_bytes() const { return info_.memory - std::min(info_.memory, bytes_in_use_); }
  /// Throws OutOfMemory unless a buffer of this size would fit, with this much memory `free`.
  void require_room(std::size_t bytes, std::size_t free) const;

 private:
  friend class Charge;

  Queue& side_queue(std::size_t which);

  Hardware* hardware_;
  std::size_t index_;
  DeviceInfo info_;
  Traits traits_;
  std::shared_ptr<Stats> stats_;
  Queue* queue_;
  std::array<Queue*, 2> side_queues_{};
  std::size_t bytes_in_use_ = 0;
  Pool pool_;
  std::unique_ptr<Memory> counter_;
};

/// Counts memory against a device and its context's Stats while it lives.
class Charge {
 public:
  Charge(Device& device, std::size_t bytes);
  Charge(Charge&& other) noexcept = default;
  Charge& operator=(Charge&& other) noexcept;
  ~Charge();

  Device& device() const { return *device_; }
  std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<Device> device_;
  std::size_t bytes_;
};

/// The devices that a Context has in this process.
class DeviceSet {
 public:
  /// While it lives, calls work in this process alone. It needs the Lock.
  class Apart {
   public:
    explicit Apart(DeviceSet& devices) : devices_(devices) { ++devices_.apart_; }
    Apart(const Apart&) = delete;
    Apart& operator=(const Apart&) = delete;
    ~Apart() { --devices_.apart_; }

   private:
    DeviceSet& devices_;
  };

  DeviceSet(std::string_view list, const ContextOptions& options, const detail::Membership& ranks);
  /// Without devices, until some are added.
  explicit DeviceSet(const ContextOptions& options);
  void add(Hardware& hardware, const ContextOptions& options, Queue* queue = nullptr);

  /// Null unless the context was made from a communicator.
  const detail::Transport* transport() const { return transport_.get(); }
  /// Null if the context is one process. Only then may threads share it, so it needs no Lock.
  Ranks* ranks() const { return ranks_ && apart_ == 0 ? ranks_.get() : nullptr; }

  std::size_t size() const { return devices_.size(); }
  Device& operator[](std::size_t index) const { return *devices_[index]; }
  const std::vector<DeviceInfo>& infos() const { return infos_; }
  const ContextOptions& options() const { return options_; }
  bool fusion() const { return fusion_; }
  Stats& stats() const { return *stats_; }
  Fences pending_work() const;

 private:
  std::shared_ptr<Stats> stats_ = std::make_shared<Stats>();
  std::vector<std::shared_ptr<Device>> devices_;
  std::vector<DeviceInfo> infos_;
  ContextOptions options_;
  bool fusion_;
  std::shared_ptr<detail::Transport> transport_;
  std::shared_ptr<Ranks> ranks_;
  std::size_t apart_ = 0;
};

/// The ends of all queues of the process.
Fences all_pending_work();

}  // namespace ossicle::runtime
