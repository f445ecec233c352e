#include "launch/builders.hpp"

#include <thread>

#include <ossicle/detail/rehearsal.hpp>

#include "runtime/process.hpp"
#include "support/log.hpp"

namespace ossicle::graph {
namespace {

/// The drivers for CPUs compile one program at a time, whichever threads ask.
bool share_a_compiler(const runtime::Device& one, const runtime::Device& other) {
  return !one.wants_gpu_shapes() && !other.wants_gpu_shapes() &&
         one.info().platform == other.info().platform;
}

/// The calling thread and its helpers, which each take one list of kernels after the other. The
/// Lock guards their state, and a build lets go of it.
class Builders {
 public:
  explicit Builders(std::span<LazyKernel* const> kernels)
      : kernels_(kernels), failures_(kernels.size()) {
    for (std::size_t k = 0; k < kernels.size(); ++k) add(k);
  }

  void run() {
    // A rehearsal lists its kernels in order, and during exit a build keeps the Lock.
    if (detail::Rehearsal::current() != nullptr || runtime::exiting()) return;
    std::vector<std::jthread> helpers;
    const std::size_t threads =
        std::min<std::size_t>(lists_.size(), std::thread::hardware_concurrency());
    helpers.reserve(threads);
    try {
      for (; helping_ + 1 < threads; ++helping_) helpers.emplace_back([this] { help(); });
    } catch (const std::exception&) {
      // The system has no more threads to give, so these take the remaining lists too.
      log("building with ", helping_ + 1, " of ", threads, " threads");
    }
    work();
    while (helping_ > 0) runtime::Lock::wait();
    for (const std::exception_ptr& failure : failures_) {
      if (failure) std::rethrow_exception(failure);
    }
  }

 private:
  void add(std::size_t k) {
    std::vector<std::size_t>* found = nullptr;
    for (std::vector<std::size_t>& list : lists_) {
      for (const std::size_t other : list) {
        if (kernels_[k]->shares_build_with(*kernels_[other])) return;
      }
      if (share_a_compiler(kernels_[k]->device(), kernels_[list[0]]->device())) found = &list;
    }
    (found != nullptr ? *found : lists_.emplace_back()).push_back(k);
  }

  void work() {
    while (next_ < lists_.size()) {
      for (const std::size_t k : lists_[next_++]) {
        try {
          kernels_[k]->built();
        } catch (...) {
          failures_[k] = std::current_exception();
          break;
        }
      }
    }
  }

  void help() {
    const runtime::Lock lock;
    work();
    --helping_;
    runtime::Lock::notify();
  }

  std::span<LazyKernel* const> kernels_;
  std::vector<std::exception_ptr> failures_;
  /// Places in `kernels_`.
  std::vector<std::vector<std::size_t>> lists_;
  std::size_t next_ = 0;
  std::size_t helping_ = 0;
};

}  // namespace

void build_all(std::span<LazyKernel* const> kernels) {
  Builders(kernels).run();
  for (LazyKernel* kernel : kernels) kernel->built();
}

}  // namespace ossicle::graph
