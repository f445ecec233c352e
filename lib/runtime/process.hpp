#pragma once

#include <mutex>

namespace ossicle::runtime {

/// Guards all mutable state below the front: containers' contents, pools, caches and kernel
/// arguments. Most calls only enqueue work, so they hold it briefly. docs/architecture.md lists
/// those that wait with it.
class Lock {
 public:
  Lock() : held_(mutex()) {}

 private:
  static std::recursive_mutex& mutex() {
    static auto* const mutex = new std::recursive_mutex;
    return *mutex;
  }

  std::lock_guard<std::recursive_mutex> held_;
};

/// True once the process has begun to exit. From then on a driver may have shut down, so nothing
/// is released to it and no work is left pending.
bool exiting();
void mark_exiting();

}  // namespace ossicle::runtime
