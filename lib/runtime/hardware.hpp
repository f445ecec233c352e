#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include <ossicle/diagnosis.hpp>

#include "runtime/device.hpp"
#include "runtime/image_objects.hpp"
#include "runtime/kernel.hpp"
#include "runtime/queue.hpp"
#include "runtime/quirks.hpp"
#include "runtime/staging.hpp"
#include "support/digest.hpp"

namespace ossicle::runtime {

/// A physical OpenCL device. Opening one is slow, so each stays open, with its built kernels, for
/// all contexts of the process. One in the caller's OpenCL context closes with its last queue.
/// Fences and caches may still point at it, so it is not destroyed, but serves the next such
/// context of a like device.
class Hardware {
 public:
  Hardware(cl::Device device, std::size_t platform_index, std::size_t device_index);

  const cl::Device& device() const { return device_; }
  const DeviceInfo& info() const { return info_; }
  const Traits& traits() const { return traits_; }
  const Quirks& quirks() const { return quirks_; }
  std::size_t platform_index() const { return platform_index_; }
  /// A simulator may be both, and an accelerator is neither.
  bool is(DeviceKind kind) const;
  /// It works in the host's memory, and has none of its own.
  bool is_integrated() const { return integrated_; }
  /// It is in the caller's OpenCL context.
  bool is_adopted() const { return adopted_; }

  /// Throw DeviceError if the driver, or its compiler, can no longer be called.
  void require_driver() const;
  void require_compiler() const;
  /// A driver's compiler makes its statics at the first build.
  void note_build() const;
  /// The same two for a build from a source.
  void require_parser() const;
  void note_parse() const;

  /// Held by the thread that waits, on a driver that needs its calls to be serial.
  std::recursive_mutex& serial_calls() const { return serial_calls_; }

  /// Opens the device on first use.
  const cl::Context& context();

  /// Whether kernels work directly in host memory, so that it needs no mapping.
  bool shares_host_memory();

  Queue& take_queue();
  Queue& adopt_queue(const cl::CommandQueue& commands);
  void return_queue(Queue& queue);
  const std::vector<std::unique_ptr<Queue>>& queues() const { return queues_; }

  /// The host memory that has a buffer here, if that must go when the hardware closes.
  std::set<Memory*>* guests() { return adopted_ ? &guests_ : nullptr; }
  ImageCache& images() { return images_; }
  Staging& staging() { return staging_; }
  std::map<Digest, std::unique_ptr<Kernel>>& kernels() { return kernels_; }
  /// The same kernels, by the keys of `Kernel::find`.
  auto& described_kernels() { return described_kernels_; }

 private:
  friend Hardware& hardware_in(const cl::Context& context, const cl::Device& device);

  struct KeyHash {
    using is_transparent = void;

    std::size_t operator()(std::string_view bytes) const { return digest_of(bytes).low; }
  };

  bool probe_sharing();
  Queue& add_queue(const cl::CommandQueue& commands, bool adopted);
  void close(Queue& last);

  cl::Device device_;
  std::size_t platform_index_;
  DeviceInfo info_;
  Traits traits_;
  Quirks quirks_;
  cl_device_type type_;
  bool integrated_;
  cl::Context context_;
  mutable std::recursive_mutex serial_calls_;
  std::optional<bool> shares_host_memory_;
  std::vector<std::unique_ptr<Queue>> queues_;
  std::vector<Queue*> idle_queues_;
  std::size_t queues_in_use_ = 0;
  bool adopted_ = false;
  std::set<Memory*> guests_;
  ImageCache images_;
  Staging staging_;
  std::map<Digest, std::unique_ptr<Kernel>> kernels_;
  std::unordered_map<std::string, Kernel*, KeyHash, std::equal_to<>> described_kernels_;
};

/// Every usable device of every platform. Throws DeviceError if there is none.
const std::vector<Hardware*>& all_hardware();

/// What has kept installed drivers' devices out of that list.
const std::vector<Diagnosis::Problem>& devices_left_out();

/// A device in an OpenCL context that exists already. Take a queue from it at once.
Hardware& hardware_in(const cl::Context& context, const cl::Device& device);

/// The devices that a context's list names; see `Context`.
std::vector<Hardware*> select_hardware(std::string_view list);

}  // namespace ossicle::runtime
