#pragma once

#include <functional>
#include <vector>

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
/// arguments. A thread may take it again. It is let go of for builds and waits; see `Unlocked`.
class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  static bool is_held();

  /// Lets go of it until another thread calls `notify`, or perhaps for less long.
  static void wait();
  static void notify();

  /// Runs a step that may wait, and does not throw, once this thread no longer holds it.
  static void afterwards(std::function<void()> step);

 private:
  Busy busy_;
};

/// Lets go of the Lock, however often this thread has taken it, and takes it again at the end.
///
/// Other threads then read the same containers, which may move their copies, so the caller must
/// hold no Region of one and be in the middle of no change to shared state. They write nothing that
/// it uses: they would first have to wait for the running calls that read it.
class Unlocked {
 public:
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  unsigned depth_;
  /// Those of `Lock::afterwards`. They take the Lock, so they must not run at the end of one that
  /// is taken in between: its taker may by then have what another holder of the Lock waits for.
  std::vector<std::function<void()>>* steps_ = nullptr;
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
