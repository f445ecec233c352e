#pragma once

#include <string>

// For the signals that end a program, such as Ctrl-C's. They may arrive in any thread.

namespace ossicle::signals {

/// Has the file removed if such a signal comes. Its name must never be used for another.
void remove_on_signal(const std::string& path);

/// While one lives, such a signal waits.
class Pause {
 public:
  Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause();
};

}  // namespace ossicle::signals
