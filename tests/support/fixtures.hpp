#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <ossicle/ossicle.hpp>

#include "support/functions.hpp"

namespace ossicle::test {

struct DeviceSetup {
  std::string devices;
  std::optional<DeviceKind> treat_as;
};

/// The lists in `OSSICLE_TEST_DEVICES`, such as `gpu;gpu,cpu`. Unset: one and three CPU devices,
/// each also treated as GPUs.
const std::vector<DeviceSetup>& device_setups();

std::ostream& operator<<(std::ostream& stream, const DeviceSetup& setup);
std::string setup_name(const testing::TestParamInfo<DeviceSetup>& info);

/// Runs a test in a fresh context of the first set-up. It suits behaviour that does not depend on
/// the kernel shape, and builds half as many kernels as `OnEverySetup`.
class OnFirstSetup : public testing::Test, protected CommonSkeletons {
 protected:
  explicit OnFirstSetup(DeviceSetup setup = device_setups().front());
  void TearDown() override;

  /// A further context with the same devices, or with `count` logical copies of the first.
  Context same_devices(ContextOptions options = {}) const;
  Context first_device(std::size_t count, ContextOptions options = {}) const;

  std::size_t device_count() const { return context.device_count(); }
  /// Devices that differ might round differently, so less is fused for them. A CPU beside a card
  /// also counts all of the host's copy as its own.
  bool are_mixed() const;
  /// The size of each device's part.
  std::vector<std::size_t> parts(std::size_t size, const Distribution& distribution = {}) const;
  /// One of each kind, among them uneven blocks and blocks with an empty part.
  std::vector<Distribution> distributions() const;
  /// Finishes all work and zeroes the counters.
  void start_counting() const;

  struct Cost {
    std::uint64_t launches;
    /// Beyond what was allocated before.
    std::uint64_t bytes;
  };
  Cost cost_of(const std::function<void()>& step) const;

 private:
  DeviceSetup setup_;

 protected:
  Context context;

 private:
  Context::Scope scope_;
};

class OnEverySetup : public OnFirstSetup, public testing::WithParamInterface<DeviceSetup> {
 protected:
  OnEverySetup() : OnFirstSetup(GetParam()) {}
};

/// Kernels that were new to the process, whether or not the disk cache had them.
std::uint64_t new_programs(const Stats& stats);
std::uint64_t bytes_moved(const Stats& stats);

std::string describe(const Distribution& distribution);

}  // namespace ossicle::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
/// Declares a suite whose `TEST_P`s run on every device set-up.
#define SUITE_ON_EVERY_SETUP(Suite)     \
  class Suite : public OnEverySetup {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(device_setups()), setup_name)
// NOLINTEND(bugprone-macro-parentheses)
