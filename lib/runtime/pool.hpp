#pragma once

#include <memory>
#include <vector>

#include <ossicle/error.hpp>

#include "runtime/memory.hpp"

namespace ossicle::runtime {

/// Idle memory, kept because a kernel writes a used buffer several times faster than a new one.
/// Memory remembers its pending commands, so it can be reused while they run.
class Pool {
 public:
  /// Rounds up by at most an eighth, so that similar sizes share buffers.
  static std::size_t size_class(std::size_t bytes);

  /// Memory of exactly this size and layout, or null.
  std::unique_ptr<Memory> take(std::size_t size, const Layout& image = nullptr);

  /// Keeps `memory`, and at most `limit` bytes in all.
  void give(std::unique_ptr<Memory> memory, std::size_t limit);

  /// Before a new allocation: keeps no more than the program is using, nor than there is `room`.
  void make_way(std::size_t bytes_in_use, std::size_t room);

  /// Frees the longest idle memory until at most `limit` bytes are left.
  void trim(std::size_t limit);
  std::size_t bytes() const { return bytes_; }

 private:
  std::vector<std::unique_ptr<Memory>> idle_;  // oldest first
  std::size_t bytes_ = 0;
};

class HostIsFull : public OutOfMemory {
 public:
  using OutOfMemory::OutOfMemory;
};

/// Pooled host memory with unspecified contents. Throws HostIsFull.
std::shared_ptr<Memory> allocate_on_host(std::size_t bytes);

}  // namespace ossicle::runtime
