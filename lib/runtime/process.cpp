#include "runtime/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <ossicle/error.hpp>

// The library is linked with --wrap=__cxa_atexit, so that its statics, Clang's among them, are
// never destroyed: a global's destructor may still construct a skeleton.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" int __real___cxa_atexit(void (*handler)(void*), void* argument, void* library);
extern "C" int __wrap___cxa_atexit(void (* /*handler*/)(void*), void* /*argument*/,
                                   void* /*library*/) {
  return 0;
}
extern "C" void* __dso_handle;
// NOLINTEND(bugprone-reserved-identifier)

namespace ossicle::runtime {
namespace {

std::atomic<bool> exit_began{false};
std::atomic<bool> is_forked{false};
thread_local bool has_abandoned = false;
thread_local std::atomic<unsigned> depth{0};  // a signal handler reads it

struct LockState {
  std::mutex mutex;
  std::condition_variable changed;
};

LockState& lock_state() {
  static auto* const state = new LockState;
  return *state;
}

// Plain values, which outlast a thread's destructors.
thread_local unsigned lock_depth = 0;
thread_local std::vector<std::function<void()>>* steps_afterwards = nullptr;

// It lacks the thread that may have held the Lock.
void begin_as_child() {
  std::construct_at(&lock_state());
  is_forked = exit_began = true;
}

// An exit that has interrupted a driver may never get through that driver's own clean-up. So the
// process ends with the caller's status once the program's destructors have run, or after this.
constexpr std::time_t seconds_to_exit = 10;
constexpr int no_status = -1;
std::atomic<int> interrupting_status{no_status};

void limit_exit(int status, void* /*argument*/) {
  interrupting_status = status & 0xFF;
  std::signal(SIGRTMAX, [](int) { _exit(interrupting_status); });
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGRTMAX;
  timer_t timer{};
  const itimerspec once{{}, {seconds_to_exit, 0}};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) timer_settime(timer, 0, &once, nullptr);
  std::fflush(nullptr);
}

__attribute__((destructor)) void skip_drivers_clean_up() {
  if (interrupting_status == no_status) return;
  std::fflush(nullptr);
  _exit(interrupting_status);
}

}  // namespace

Busy::Busy() { depth.store(depth.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }

Busy::~Busy() { depth.store(depth.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed); }

bool Busy::is_this_thread() { return depth > 0; }

Lock::Lock() {
  if (lock_depth++ == 0) lock_state().mutex.lock();
}

Lock::~Lock() {
  if (--lock_depth > 0) return;
  lock_state().mutex.unlock();
  if (steps_afterwards == nullptr) return;
  const std::unique_ptr<std::vector<std::function<void()>>> steps(
      std::exchange(steps_afterwards, nullptr));
  for (const std::function<void()>& step : *steps) step();
}

bool Lock::is_held() { return lock_depth > 0; }

void Lock::wait() {
  std::unique_lock held(lock_state().mutex, std::adopt_lock);
  lock_state().changed.wait(held);
  held.release();
}

void Lock::notify() { lock_state().changed.notify_all(); }

void Lock::afterwards(std::function<void()> step) {
  if (steps_afterwards == nullptr) steps_afterwards = new std::vector<std::function<void()>>;
  steps_afterwards->push_back(std::move(step));
}

// During exit, the drivers must not shut down under a thread that is using them.
Unlocked::Unlocked() : depth_(exiting() ? 0 : std::exchange(lock_depth, 0)) {
  if (depth_ == 0) return;
  steps_ = std::exchange(steps_afterwards, nullptr);
  lock_state().mutex.unlock();
}

Unlocked::~Unlocked() {
  if (depth_ == 0) return;
  lock_state().mutex.lock();
  lock_depth = depth_;
  steps_afterwards = steps_;
}

bool exiting() { return exit_began.load(std::memory_order_relaxed); }

void mark_exiting() { exit_began = true; }

// Taking the Lock before the fork would hang: PoCL's threads start a linker while a call waits.
void watch_forks() {
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, begin_as_child);
}

void abandon_drivers() {
  exit_began = has_abandoned = true;
  on_exit(limit_exit, nullptr);
}

void require_drivers() {
  if (!exiting()) return;
  if (is_forked) {
    throw DeviceError(
        "this process was forked after OpenCL had started, and a driver does not work in such a "
        "child. Read results before the fork, or fork before the first use of a device");
  }
  if (has_abandoned) {
    throw DeviceError(
        "the devices cannot be used, because exit() interrupted their work. Let a signal handler "
        "set a flag, and leave from the program's own loop");
  }
}

void run_at_exit(void (*handler)(void*), void* argument) {
  // Without a library, ThreadSanitizer would drop the argument.
  __real___cxa_atexit(handler, argument, static_cast<void*>(&__dso_handle));
}

}  // namespace ossicle::runtime
