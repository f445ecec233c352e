#include "graph/exit.hpp"

#include <unistd.h>

#include "graph/deferral.hpp"
#include "runtime/process.hpp"
#include "runtime/trace.hpp"
#include "runtime/trace_file.hpp"
#include "support/log.hpp"

// The library is linked with --wrap=__cxa_atexit, so that its statics, Clang's among them, are
// never destroyed: a global's destructor may still construct a skeleton.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" int __real___cxa_atexit(void (*handler)(void*), void* argument, void* library);
extern "C" int __wrap___cxa_atexit(void (* /*handler*/)(void*), void* /*argument*/,
                                   void* /*library*/) {
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier)

namespace ossicle::graph {
namespace {

/// The process that loaded a driver. A forked child has none of the driver's threads.
pid_t driver_process = 0;

template <class Step>
void attempt(const Step& step) {
  try {
    step();
  } catch (const std::exception& error) {
    log("at exit: ", error.what());
  }
}

void finish_everything() {
  if (driver_process != getpid() || runtime::exiting()) return;
  const runtime::Lock lock;
  attempt([] { compute_all(nullptr); });
  for (Value& value : Value::all()) {
    const runtime::trace::Cause cause("exit");
    if (!value.owned || value.recipe || value.failure || value.is_shared()) continue;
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
    if (gettid() == getpid()) finish_everything();
  }
};

[[maybe_unused]] const bool watching = [] {
  thread_local const MainThreadWatch watch;
  return true;
}();

}  // namespace

void finish_at_exit() {
  const runtime::Lock lock;
  // This handler is for an exit from another thread.
  if (driver_process == 0)
    __real___cxa_atexit([](void*) { finish_everything(); }, nullptr, nullptr);
  driver_process = getpid();
}

}  // namespace ossicle::graph
