#pragma once

#include <functional>

#include "ir/node.hpp"

// Runs pending calls. All of it needs the Lock, and may let go of it.
namespace ossicle::graph {

/// Makes sure that the value is stored, or throws why it cannot be. It then stays pending, so that
/// it can be read once there is memory, say.
void compute(Value& value);

/// Like `compute`, for a value that the host is about to read.
void compute_for_host(Value& value);

/// Stores what pending calls compute from a value that is about to change. A result for which that
/// fails is lost, and says so when it is read.
void compute_readers(Value& value);

/// Stores the results that are `wanted` of calls on these devices, or on any if null, and throws
/// the first failure that has not been thrown here before.
void compute_all(const runtime::DeviceSet* devices,
                 const std::function<bool(const Value&)>& wanted);

/// Runs the pending calls of this thread, and of those that have ended, while they keep more memory
/// alive than they save.
void free_orphans();

/// Stores what is pending below a call and cannot share its kernel.
void clear_the_way(Node& node);

/// Has a node talk to the other ranks. The way must be clear.
void let_talk(Node& node);

/// Runs a node that is not pending, into the values that are its outputs.
void run_at_once(Node& node);

/// Gives an unsized node what is known of its input by now, and so on for its consumers.
void follow_input(Node& node);

/// While it lives, other threads leave these nodes alone, and wait for them if they need them.
class Running {
 public:
  explicit Running(std::span<Node* const> nodes);
  explicit Running(Node* node) : Running({&node, 1}) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running();

 private:
  SmallVector<std::shared_ptr<Node>, 8> nodes_;
};

/// Lets go of the Lock until another thread may have finished running a node.
void await_other_thread();

}  // namespace ossicle::graph
