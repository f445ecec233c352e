#pragma once

#include "support/support.hpp"

namespace ossicle::test {

/// Each device has `memory` bytes, and `x` takes several times that.
class OnSmallDevices : public OnEverySetup {
 protected:
  static constexpr std::size_t memory = 1 << 19;
  static constexpr std::size_t size = 600'001;

  void TearDown() override {
    small.finish();
    EXPECT_LE(small.stats().peak_bytes_allocated, memory * device_count());
  }

  /// How often `x` could have gone up and come down with the bytes that a step has moved.
  std::pair<double, double> trips_of(Action step) const {
    small.finish();
    const Stats before = small.stats();
    step();
    small.finish();
    const Stats after = small.stats();
    const double bytes = size * sizeof(int);
    return {static_cast<double>(after.bytes_uploaded - before.bytes_uploaded) / bytes,
            static_cast<double>(after.bytes_downloaded - before.bytes_downloaded) / bytes};
  }

  void expect_trips(double up, double down, Action step) const {
    const auto [uploads, downloads] = trips_of(step);
    EXPECT_LE(uploads, up);
    EXPECT_LE(downloads, down);
  }

  const Context small = same_devices({.max_memory = memory});
  const Context::Scope use{small};
  const std::vector<int> data = numbers(size);
  const Vector<int> x{data};
};

}  // namespace ossicle::test
