#include "runtime/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>

#include <ossicle/error.hpp>

// The library is linked with --wrap=__cxa_atexit, so that its statics, Clang's among them, are
// never destroyed: a global's destructor may still construct a skeleton.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" int __real___cxa_atexit(void (*handler)(void*), void* argument, void* library);
extern "C" int __wrap___cxa_atexit(void (* /*handler*/)(void*), void* /*argument*/,
                                   void* /*library*/) {
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier)

namespace ossicle::runtime {
namespace {

std::atomic<bool> exit_began{false};
std::atomic<bool> is_forked{false};
thread_local bool has_abandoned = false;
thread_local std::atomic<unsigned> depth{0};  // a signal handler reads it

void begin_as_child() {
  Lock::renew();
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

void Lock::renew() { std::construct_at(&mutex()); }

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
  __real___cxa_atexit(handler, argument, nullptr);
}

}  // namespace ossicle::runtime
