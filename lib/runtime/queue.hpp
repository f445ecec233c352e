#pragma once

#include <atomic>

#include "runtime/fence.hpp"
#include "runtime/opencl.hpp"

namespace ossicle::runtime {

/// An in-order command queue that numbers its commands. Queues are reused and never destroyed, so
/// a Fence can point at one for good.
class Queue {
 public:
  Queue(const cl::Context& context, const cl::Device& device);

  const cl::CommandQueue& commands() const { return commands_; }

  /// Gives the command that was just enqueued its ticket.
  Fence submitted();
  Fence last() { return {this, submitted_}; }

  /// Makes later commands wait for `fence`.
  void after(const Fence& fence);

  /// Notes that the commands up to this one have ended.
  void completed(std::uint64_t ticket);

 private:
  friend struct Fence;

  cl_context context_;
  cl::CommandQueue commands_;
  std::atomic<std::uint64_t> submitted_{0};
  std::atomic<std::uint64_t> completed_{0};
  cl::Event throttle_;
};

}  // namespace ossicle::runtime
