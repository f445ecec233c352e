#pragma once

#include <list>
#include <optional>

#include "runtime/build.hpp"

namespace ossicle::runtime {

/// Keeps two launches of one kernel from running at the same time, which PoCL before version 6
/// cannot take. It loads a kernel's code again for a wider grid or an offset, and at the end of a
/// launch releases whichever load was used last. A count then falls below zero, and it aborts. What
/// it has loaded cannot be known, since it evicts, so every launch follows the one before it.
///
/// PoCL knows a kernel by its preprocessed text, in all contexts of the process. So each copy that
/// is built here gets a text that no other has.
class Turns {
 public:
  /// Builds the first copy.
  Turns(Device& device, KernelSource source);
  Turns(const Turns&) = delete;
  Turns& operator=(const Turns&) = delete;
  ~Turns() = default;

  const cl::Kernel& first() const { return copies_.front().kernel; }

  /// Notes an argument that the first copy was given.
  void remember(std::size_t index, std::size_t size, const void* value);

  /// The copy to enqueue next on the device's queue, which now waits for its last launch. Where
  /// that might wait for the caller, who in turn may wait for this launch, it is another copy.
  cl_kernel take(Device& device);
  /// Notes the launch of the copy that was taken.
  void launched(const Fence& fence) { taken_->last = fence; }

 private:
  /// Holds the lowest number that no other copy of this kernel in the process has.
  class Name {
   public:
    explicit Name(const Digest& key);
    Name(const Name&) = delete;
    Name& operator=(const Name&) = delete;
    ~Name();

    std::string declaration() const;

   private:
    std::pair<Digest, std::size_t> held_;
  };

  struct Copy {
    Copy(Device& device, const KernelSource& source, Building how);

    Name name;
    cl::Kernel kernel;
    Fence last;
  };

  struct Argument {
    std::size_t size = 0;
    /// Local memory has none.
    std::optional<std::string> bytes;
  };

  Copy& copy_that_is_free(Device& device);

  KernelSource source_;
  std::list<Copy> copies_;
  Copy* taken_ = nullptr;
  std::vector<Argument> arguments_;
};

}  // namespace ossicle::runtime
