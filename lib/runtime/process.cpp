#include "runtime/process.hpp"

#include <atomic>

namespace ossicle::runtime {
namespace {

std::atomic<bool> exit_began{false};

}  // namespace

bool exiting() { return exit_began.load(std::memory_order_relaxed); }

void mark_exiting() { exit_began = true; }

}  // namespace ossicle::runtime
