#pragma once

#include <exception>
#include <memory>

#include "runtime/fence.hpp"

namespace ossicle::runtime {

class FaultLog;
struct Verdict;

/// The checked launches that some elements depend on, and which the host has not seen to pass.
/// Kernels go on with such elements; only the host's own reads wait for the answer. All of this
/// needs the Lock.
class Doubts {
 public:
  Doubts() = default;
  explicit Doubts(std::shared_ptr<Verdict> verdict) { verdicts_.push_back(std::move(verdict)); }

  bool empty() const { return verdicts_.empty(); }
  std::size_t size() const { return verdicts_.size(); }

  /// Leaves out what has passed since, and all failures but the first.
  void add(const Doubts& other);

  /// Makes them one, which keeps a long chain of calls from collecting them all.
  void bundle();
  void bundle_if_many() {
    if (size() > 8) bundle();
  }
  /// Takes what has passed out of all bundles. It must follow each new answer.
  static void thin_bundles();

  /// Has the devices send their answers, which have come once the fences have passed.
  Fences ask() const;

  /// Waits for the answers, and throws the first failure.
  void verify();

 private:
  void add(const std::shared_ptr<Verdict>& verdict);

  SmallVector<std::shared_ptr<Verdict>, 2> verdicts_;
};

/// What became of the checks of one function in one launch, or else a bundle of older ones.
struct Verdict {
  /// Counts all verdicts of the process, so a cause comes before what follows from it.
  std::uint64_t number = 0;
  /// Null once the answer is in.
  FaultLog* log = nullptr;
  std::exception_ptr failure = nullptr;
  /// The program has been told, of this failure or of the one that stands for it.
  bool reported = false;
  std::shared_ptr<Verdict> stands_for_it = nullptr;
  Doubts bundled = {};
};

}  // namespace ossicle::runtime
