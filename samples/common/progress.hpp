#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace samples {

/// A line on standard error such as `steps: 120 of 500 (24%), 3.1 G updates/s, 12 s left`, which
/// is erased at the end. It shows only on a terminal.
class Progress {
 public:
  /// The rate counts `work_each` of `unit` for each of the `total` things; by default the things.
  Progress(std::string things, std::size_t total, const std::string& unit = "",
           double work_each = 1);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// Redraws at most ten times a second, so it is cheap to call.
  void advance(std::size_t count = 1);
  /// Makes room for other output, until the next `advance`.
  void erase();

  /// Since construction. Calls return early, so finish them before asking.
  double seconds() const;
  /// Such as `3.1 G updates/s`.
  std::string rate() const;

 private:
  std::string things_, unit_;
  std::size_t total_, done_ = 0;
  double work_each_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool terminal_, shown_ = false;
  double shown_at_ = 0;
};

}  // namespace samples
