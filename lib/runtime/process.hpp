#pragma once

#include <mutex>

namespace ossicle::runtime {

/// While it lives, this thread is in the middle of the library's work or of a call to a driver.
class Busy {
 public:
  Busy();
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy();

  static bool is_this_thread();
};

/// Guards all mutable state below the front: containers' contents, pools, caches and kernel
/// arguments. Most calls only enqueue work, so they hold it briefly. docs/architecture.md lists
/// those that wait with it.
class Lock {
 public:
  Lock() : held_(mutex()) {}

  /// For a forked child, which lacks the thread that may have held it.
  static void renew();

 private:
  static std::recursive_mutex& mutex() {
    static auto* const mutex = new std::recursive_mutex;
    return *mutex;
  }

  Busy busy_;
  std::lock_guard<std::recursive_mutex> held_;
};

/// True once the process has begun to exit, and in a forked child. From then on a driver may have
/// shut down, so nothing is released to it and no work is left pending.
bool exiting();
void mark_exiting();

/// Call it once a driver is loaded. A child that is forked from then on cannot use the drivers.
void watch_forks();
/// For a thread that exits in the middle of other work, which may hold a driver's locks.
void abandon_drivers();
/// Throws DeviceError where a call to a driver would hang for one of those two reasons.
void require_drivers();

/// Runs `handler` at exit, before all that was registered or constructed until now.
void run_at_exit(void (*handler)(void*), void* argument);

}  // namespace ossicle::runtime
