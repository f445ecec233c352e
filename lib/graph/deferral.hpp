#pragma once

#include "graph/call.hpp"

namespace ossicle::graph {

class Pipeline;

/// A skeleton's way of running a call whose elements come from, and go to, a pipeline.
using Planner = void (*)(const Call& call, const Pipeline& pipeline);

/// Computes one element on the host, from those of a call's inputs. False leaves it to a device.
using HostTwin = bool (*)(const Call& call, std::span<const std::byte* const> inputs,
                          std::byte* result);

/// A deferred call. It lives as long as one of its results is deferred.
struct Recipe : ListHook {
  Recipe(Call deferred, Planner plan);
  Recipe(const Recipe&) = delete;
  Recipe& operator=(const Recipe&) = delete;
  ~Recipe();

  Call call;
  Planner planner;
  /// Spares a launch and a build if it is the host that wants the result.
  HostTwin host_twin = nullptr;
  /// Null once a result is stored or gone.
  SmallVector<Value*, 1> outputs;
  /// A kernel has computed it without storing it.
  bool computed_before = false;
  /// `finish` has thrown its failure.
  bool reported = false;
};

/// Calls that wait to run together, and then change a stored value in place. That value owns them.
class Backlog : public ListHook {
 public:
  Backlog(Value& target, std::shared_ptr<runtime::DeviceSet> devices);
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  virtual ~Backlog() = default;

  /// If that fails, the target is lost.
  virtual void run() = 0;
  /// Leaves the `waiting_readers` of a value that is about to change.
  virtual void let_go(Value& read) = 0;

  Value& target() const { return *target_; }
  const runtime::DeviceSet& devices() const { return *devices_; }

 private:
  Value* target_;
  std::shared_ptr<runtime::DeviceSet> devices_;
};

/// Runs and ends the value's backlog, if it has one.
inline void settle(Value& value) {
  if (const std::shared_ptr<Backlog> backlog = std::move(value.whole().backlog)) backlog->run();
}

/// Records a call, and makes its results the contents of `outputs`.
void defer(Call call, Planner planner, Arguments outputs);

/// Makes sure that the value is stored, or throws why it cannot be. It then stays deferred, so that
/// it can be read once there is memory, say.
void compute(Value& value);

/// Like `compute`, for a value that the host is about to read.
void compute_for_host(Value& value);

/// Stores what deferred calls compute from a value that is about to change. A result for which that
/// fails is lost, and says so when it is read.
void compute_readers(Value& value);

/// Whether all of the value can be replaced in place without anything being lost.
inline bool can_overwrite(const Value& value) {
  const Value& whole = value.whole();
  return !value.recipe && whole.readers.empty() && !whole.failure && !whole.backlog &&
         whole.waiting_readers.empty();
}

/// Stores every container's result on these devices, or on any if null, and throws the first
/// failure that has not been thrown here before.
void compute_all(const runtime::DeviceSet* devices);

}  // namespace ossicle::graph
