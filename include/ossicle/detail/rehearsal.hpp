#pragma once

#include <string>
#include <vector>

#include <ossicle/detail/export.hpp>

namespace ossicle::detail {

/// While one lives, calls plan and build their kernels as always, but launch none: all that a
/// kernel would write becomes zeros. So any arguments of the right types are safe. It is for a
/// process that wants the kernels and no results, such as `ossicle show`.
class OSSICLE_API Rehearsal {
 public:
  struct Kernel {
    /// Such as `osc_map`, and `Map "negate"`.
    std::string name;
    std::string description;
    /// What the driver is given.
    std::string text;
    std::string options;
    /// Set by `Program::build_log`, which does not throw.
    bool rejected = false;
  };

  Rehearsal();
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal();

  /// The one that lives, or null. Needs the Lock.
  static Rehearsal* current();

  /// Those that the process has needed for the first time, in order, even if their build failed.
  std::vector<Kernel> kernels;

 private:
  Rehearsal* outer_;
};

/// A kernel's text with a comment in place of each part that all kernels share.
OSSICLE_API std::string abridged(std::string program);

}  // namespace ossicle::detail
