#pragma once

#include <optional>
#include <string>

#include <ossicle/diagnosis.hpp>

namespace ossicle::runtime {

/// Where a driver departs from OpenCL, or has a fault to keep clear of. They go by the platform,
/// since several drivers run one vendor's devices.
struct Quirks {
  /// NVIDIA's driver 580 crashes when one thread waits on a queue while another enqueues.
  bool serial = false;
  /// A kernel runs with any size of group that it was built for, on NVIDIA's driver, which reports
  /// less, and on a CPU with PoCL.
  bool takes_any_group = false;
  /// PoCL before version 6, on a CPU; see `Turns`.
  bool miscounts_kernel_users = false;
  /// PoCL 7 drops a launch whose code it cannot link or load, and says so only in its event.
  bool drops_launches = false;
  /// PoCL keeps the private memory of a whole group on one thread's stack, and does not check that
  /// it fits.
  bool groups_share_a_stack = false;
  /// Intel's CPU runtime aborts if it is called after its own statics were destroyed.
  bool dies_with_its_statics = false;
  /// llvmpipe turns work-items into vector lanes, and needs minutes to build a CPU's shapes.
  bool is_like_a_gpu = false;
  /// Follows the options of every build.
  std::string options;
};

Quirks quirks_of(const DeviceInfo& device);

/// Whether kernels that use an extension which the device lists can be built and run.
bool has_working_functions(const DeviceInfo& device, const std::string& extension);

/// Why the device must not be used, and what to do about it.
std::optional<Diagnosis::Problem> refusal_of(const DeviceInfo& device);

}  // namespace ossicle::runtime
