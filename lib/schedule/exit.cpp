#include "schedule/exit.hpp"

#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>

#include "runtime/kernel.hpp"
#include "runtime/process.hpp"
#include "runtime/trace.hpp"
#include "runtime/trace_file.hpp"
#include "schedule/compute.hpp"
#include "support/log.hpp"

namespace ossicle::graph {
namespace {

std::atomic<bool> has_devices{false};

bool is_main_thread() { return gettid() == getpid(); }

bool is_in_signal_handler() {
  int interrupted = 0;
  const auto look = [](_Unwind_Context* frame, void* found) {
    _Unwind_GetIPInfo(frame, static_cast<int*>(found));
    return *static_cast<int*>(found) != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(look, &interrupted);
  return interrupted != 0;
}

/// Whether `exit` was called in the middle of work that finishing would wait for: the library's, or
/// that of a thread which may be a driver's.
bool has_interrupted_work() {
  return runtime::Busy::is_this_thread() || (!is_main_thread() && is_in_signal_handler());
}

/// The addresses of this thread's stack.
Range own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return Range{0, size}.moved(0, reinterpret_cast<std::uintptr_t>(lowest));
}

/// The variables of the functions that `exit` was called from are never destroyed, so no destructor
/// will read those.
void compute_what_may_be_read() {
  const Range stack = own_stack();
  compute_all(nullptr, [&](const Value& value) {
    const auto address = reinterpret_cast<std::uintptr_t>(value.holder.load());
    return value.is_owned() && !stack.contains({address, address + 1});
  });
}

template <class Step>
void attempt(const Step& step) {
  try {
    step();
  } catch (const std::exception& error) {
    log("at exit: ", error.what());
  }
}

void finish_everything() {
  if (!has_devices || runtime::exiting()) return;
  if (has_interrupted_work()) return runtime::abandon_drivers();
  const runtime::Lock lock;
  attempt(compute_what_may_be_read);
  runtime::await_builds();
  attempt([] {
    runtime::wait_for(runtime::FaultLog::ask_all(nullptr));
    runtime::FaultLog::read_all_answers();
  });
  for (Value& value : Value::all()) {
    const runtime::trace::Cause cause("exit");
    if (!value.is_owned() || value.producer || value.failure || value.is_shared()) continue;
    attempt([&] { value.storage.gather_on_host(); });
  }
  attempt([] { runtime::wait_for(runtime::all_pending_work()); });
  if (runtime::trace::on()) runtime::trace::collect();
  runtime::mark_exiting();
  if (runtime::trace::on()) runtime::trace::File::get()->flush();
}

// A driver registers clean-ups of its own at any time, and they would run before an older `atexit`
// handler. The main thread's thread-local objects are destroyed before all of them.
struct MainThreadWatch {
  ~MainThreadWatch() {
    if (is_main_thread()) finish_everything();
  }
};

[[maybe_unused]] const bool watching = [] {
  thread_local const MainThreadWatch watch;
  return true;
}();

}  // namespace

void finish_at_exit() {
  // This handler is for an exit from another thread.
  if (!has_devices.exchange(true))
    runtime::run_at_exit([](void*) { finish_everything(); }, nullptr);
}

}  // namespace ossicle::graph
