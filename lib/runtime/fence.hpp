#pragma once

#include <cstdint>

#include "support/small_vector.hpp"

namespace ossicle::runtime {

class Queue;

/// A point in a queue's commands. It costs no OpenCL event unless someone has to wait for it.
struct Fence {
  Queue* queue = nullptr;
  std::uint64_t ticket = 0;

  bool passed() const;
  /// Blocks the host. It needs no Lock.
  void wait() const;
};

using Fences = SmallVector<Fence>;

inline void wait_for(const Fences& fences) {
  for (const Fence& fence : fences) fence.wait();
}

/// The same without the Lock, where `Unlocked` is allowed.
void wait_unlocked(const Fences& fences);

}  // namespace ossicle::runtime
