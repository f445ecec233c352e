#pragma once

#include <string>
#include <vector>

#include <ossicle/context.hpp>

namespace ossicle {

/// This machine's devices, what the default context makes of them, and what is set up wrongly.
struct Diagnosis {
  struct Problem {
    std::string cause;
    /// What to do. It may have several lines.
    std::string fix;
  };

  /// Every usable device.
  std::vector<DeviceInfo> devices;
  /// Those of the default context; none if it cannot be made, and then a problem says why.
  std::vector<DeviceInfo> chosen;
  /// Why those; it follows "because".
  std::string reason;
  std::vector<Problem> problems;
};

/// Loads the installed drivers and opens the default devices. What goes wrong there is reported,
/// and not thrown.
OSSICLE_API Diagnosis diagnose();

}  // namespace ossicle
