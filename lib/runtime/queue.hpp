#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/fence.hpp"
#include "runtime/opencl.hpp"
#include "runtime/process.hpp"

namespace ossicle::runtime {

class Hardware;

/// Whether a driver that may drop launches has been seen to run a kernel.
struct Trial {
  std::string kernel;
  bool passed = false;
};

/// An in-order command queue that numbers its commands. Queues are reused and never destroyed, so
/// a Fence can point at one for good.
class Queue {
 public:
  /// It begins closed.
  explicit Queue(const Hardware& hardware);

  /// It is the caller's, and so must be closed rather than reused.
  bool is_adopted() const { return adopted_; }
  /// Waits for its commands, and lets go of the OpenCL queue.
  void close();
  bool is_closed() const { return commands_() == nullptr; }
  /// Gives a closed one another OpenCL queue. The tickets count on, so old fences stay passed.
  void open(cl::CommandQueue commands, bool adopted);

  /// Calls `block`, which waits for commands of this queue. It needs no Lock.
  template <class Block>
  void wait_with(const Block& block) {
    const Busy busy;
    std::uint64_t covered = 0;
    {
      const auto alone = keep_others_out();
      covered = submitted_;
      block();
    }
    check_events();
    completed(covered);
  }

  /// Does without the Lock the waiting that the next few commands would do with it: for earlier
  /// ones if the host is far ahead, and for another thread's wait where calls must be serial. It
  /// belongs where `Unlocked` is allowed.
  void await_turn();

  /// Throws DeviceError if the driver can no longer be called.
  const cl::CommandQueue& commands() const;

  // These three never throw, since a command that the driver has taken must be recorded. If it goes
  // on to fail, whoever waits for its result hears of it.

  /// Gives the command that was just enqueued its ticket.
  Fence submitted();
  /// Lets the device begin.
  void start() const { commands_.flush(); }
  /// Waits for all commands, with the Lock held.
  void drain();

  Fence last() { return {this, submitted_}; }

  /// Makes later commands wait for `fence`.
  void after(const Fence& fence);
  /// The same for an event of the caller's, in this queue's OpenCL context.
  void after(const cl::Event& event);
  /// Whether such an event is still to come. The caller may only cause it after its next call.
  bool awaits_caller();
  /// Lets the event of a launch decide a trial.
  void watch(cl::Event launch, std::shared_ptr<Trial> trial);
  /// Throws if an event of either kind has failed, which leaves all later commands undefined. A
  /// driver need not say so. It needs no Lock.
  void check_events();
  /// For a queue that is about to serve another device.
  void forget_events();

 private:
  friend struct Fence;

  void completed(std::uint64_t ticket);
  /// The same, unless a failure must still reach whoever waits. It needs the Lock.
  void completed_if_sound(std::uint64_t ticket);
  /// Lets go of the events that have ended, and notes a failure.
  void poll_events();
  /// Where calls must be serial, no other thread can enqueue on this hardware while the result
  /// lives.
  std::unique_lock<std::recursive_mutex> keep_others_out() const;

  const Hardware& hardware_;
  bool serial_;
  bool adopted_ = false;
  cl_context context_ = nullptr;
  cl::CommandQueue commands_;
  std::atomic<std::uint64_t> submitted_{0};
  std::atomic<std::uint64_t> completed_{0};
  cl::Event throttle_;
  /// For each queue that this one has waited for, up to where.
  Fences awaited_;
  std::vector<cl::Event> callers_events_;
  std::vector<std::pair<cl::Event, std::shared_ptr<Trial>>> trials_;
  std::string failure_;
  /// False if those three are empty.
  std::atomic<bool> has_events_{false};
};

/// Whether waiting for a device might never end, since the caller has yet to cause an event.
bool any_queue_awaits_caller();

}  // namespace ossicle::runtime
