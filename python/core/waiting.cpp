// No driver's wait can be interrupted. So a helper thread blocks in it, and Python's main thread
// waits for the helper and looks for signals.

#include "waiting.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <thread>

#include <ossicle/detail/progress.hpp>

#include "module.hpp"
#include "tensor.hpp"

namespace ossicle::python {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> abandoned = false;
bool was_interrupted = false;
unsigned long main_thread = 0;

class Helper {
 public:
  /// A forked child has not inherited the thread.
  static Helper& current() {
    if (current_ == nullptr || current_->process_ != getpid()) current_ = new Helper;
    return *current_;
  }

  std::future<void> start(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    job_ = std::move(job);
    promise_ = {};
    called_.notify_one();
    return promise_.get_future();
  }

  /// It ends after its job, and the next wait gets another.
  void dismiss() {
    current_ = nullptr;
    const std::lock_guard lock(mutex_);
    is_dismissed_ = true;
    called_.notify_one();
  }

 private:
  Helper() {
    std::thread([this] {
      while (serve()) {
      }
      delete this;
    }).detach();
  }

  bool serve() {
    std::unique_lock lock(mutex_);
    called_.wait(lock, [&] { return job_ || is_dismissed_; });
    if (!job_) return false;
    std::promise<void> promise = std::move(promise_);
    std::function<void()> job = std::exchange(job_, nullptr);
    lock.unlock();
    try {
      // What it holds is let go first, so that the next write finds its array unshared.
      std::exchange(job, nullptr)();
      promise.set_value();
    } catch (...) {
      promise.set_exception(std::current_exception());
    }
    return true;
  }

  static inline Helper* current_ = nullptr;
  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable called_;
  std::function<void()> job_;
  std::promise<void> promise_;
  bool is_dismissed_ = false;
};

bool is_done(const std::future<void>& job, std::chrono::milliseconds patience) {
  return job.wait_for(patience) == std::future_status::ready;
}

/// Waking a thread takes as long as a short kernel. A CPU device has a better use for the core.
void spin_beside_gpu(const std::future<void>& job) {
  if (Context::current().devices()[0].kind != DeviceKind::gpu) return;
  const auto end = std::chrono::steady_clock::now() + 5ms;
  while (!is_done(job, 0ms) && std::chrono::steady_clock::now() < end) {
  }
}

}  // namespace

void wait(const std::function<bool()>& begin, std::function<void()> end) {
  const bool gets_signals = PyThread_get_thread_ident() == main_thread;
  Helper* helper = nullptr;
  std::future<void> job;
  {
    const nb::gil_scoped_release others_run;
    if (begin() && gets_signals) {
      helper = &Helper::current();
      job = helper->start(std::move(end));
      spin_beside_gpu(job);
    } else {
      end();
    }
  }
  forget_passing_copies();
  if (helper == nullptr) return;
  const auto goes_on = [&] {
    const nb::gil_scoped_release others_run;
    return !is_done(job, 50ms);
  };
  for (bool is_first = true; goes_on(); is_first = false) {
    // A signal's handler may wait too.
    if (is_first) helper->dismiss();
    if (PyErr_CheckSignals() == 0) continue;
    was_interrupted = true;
    throw nb::python_error();
  }
  job.get();
}

bool are_devices_abandoned() { return abandoned; }

void prepare_waiting() {
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  nb::module_::import_("atexit").attr("register")(nb::cpp_function([] {
    if (!was_interrupted) return;
    abandoned = true;
    detail::abandon_devices();
  }));
}

}  // namespace ossicle::python
