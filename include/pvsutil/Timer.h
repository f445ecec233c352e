#pragma once

#include <chrono>

namespace pvsutil {

/// Starts when it is made. Calls return early, so read a result before you stop it.
class Timer {
 public:
  using time_type = long long;

  void restart() { start_ = Clock::now(); }
  /// The milliseconds so far. It goes on running.
  time_type stop() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace pvsutil
