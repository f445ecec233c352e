#include "runtime/queue.hpp"

#include <algorithm>
#include <utility>

#include <ossicle/error.hpp>

#include "runtime/fault_log.hpp"
#include "runtime/hardware.hpp"
#include "runtime/trace.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

// Drivers queue commands without limit, so a host that runs ahead would fill its memory.
constexpr std::uint64_t throttle_interval = 512;
constexpr std::uint64_t throttle_lead = 64;

constexpr const char* run_commands = "finish the work on a device";

void pass_through(std::recursive_mutex& mutex) { const std::lock_guard lock(mutex); }

}  // namespace

Queue::Queue(const Hardware& hardware) : hardware_(hardware), serial_(hardware.quirks().serial) {}

void Queue::open(cl::CommandQueue commands, bool adopted) {
  adopted_ = adopted;
  context_ = commands.getInfo<CL_QUEUE_CONTEXT>()();
  commands_ = std::move(commands);
}

const cl::CommandQueue& Queue::commands() const {
  hardware_.require_driver();
  // A wait begins only under the Lock, so it is enough that none is going on now.
  if (serial_) pass_through(hardware_.serial_calls());
  return commands_;
}

std::unique_lock<std::recursive_mutex> Queue::keep_others_out() const {
  if (!serial_) return {};
  hardware_.require_driver();
  std::recursive_mutex& calls = hardware_.serial_calls();
  if (Lock::is_held()) return std::unique_lock(calls);
  for (;; pass_through(calls)) {
    const Lock lock;
    if (std::unique_lock alone(calls, std::try_to_lock); alone) return alone;
  }
}

void Queue::await_turn() {
  if (exiting()) return;
  const std::uint64_t marked = submitted_ - submitted_ % throttle_interval;
  if (submitted_ - marked >= throttle_interval - throttle_lead && completed_ < marked &&
      throttle_() != nullptr && !any_queue_awaits_caller()) {
    const cl::Event marker = throttle_;
    const auto wait = [&] {
      const Unlocked unlocked;
      const auto alone = keep_others_out();
      return marker.wait();
    };
    if (wait() == CL_SUCCESS) completed_if_sound(marked);
  }
  while (serial_ && !std::unique_lock(hardware_.serial_calls(), std::try_to_lock)) {
    const Unlocked unlocked;
    pass_through(hardware_.serial_calls());
  }
}

void Queue::close() {
  if (is_closed()) return;
  FaultLog::close(*this);
  if (const cl_int status = commands_.finish(); status != CL_SUCCESS) {
    log("while closing a queue: ", status_name(status));
  }
  completed(submitted_);
  if (trace::on()) trace::collect();
  throttle_ = cl::Event();
  forget_events();
  commands_ = cl::CommandQueue();
}

Fence Queue::submitted() {
  const Fence fence{this, ++submitted_};
  if (exiting()) {
    drain();
  } else if (fence.ticket % throttle_interval == 0) {
    const cl::Event previous = std::exchange(throttle_, {});
    const std::uint64_t marked = fence.ticket - throttle_interval;
    if (completed_ < marked && previous() != nullptr && !any_queue_awaits_caller() &&
        previous.wait() == CL_SUCCESS) {
      completed_if_sound(marked);
    }
    commands_.enqueueMarkerWithWaitList(nullptr, &throttle_);
  }
  return fence;
}

void Queue::drain() {
  const std::uint64_t covered = submitted_;
  if (commands_.finish() == CL_SUCCESS) completed_if_sound(covered);
}

void Queue::after(const Fence& fence) {
  Queue& other = *fence.queue;
  if (&other == this || fence.passed()) return;
  // Events do not cross OpenCL contexts.
  if (other.context_ != context_) return fence.wait();
  auto known = std::ranges::find(awaited_, &other, &Fence::queue);
  if (known == awaited_.end()) known = awaited_.insert(known, {&other, 0});
  if (fence.ticket <= known->ticket) return;
  std::vector<cl::Event> marker(1);
  check(other.commands().enqueueMarkerWithWaitList(nullptr, marker.data()), "enqueue a marker");
  check(other.commands_.flush(), run_commands);
  check(commands_.enqueueBarrierWithWaitList(&marker), "order two queues");
  *known = other.last();
}

void Queue::after(const cl::Event& event) {
  const std::vector events{event};
  check(commands().enqueueBarrierWithWaitList(&events), "wait for an event");
  awaits_caller();
  callers_events_.push_back(event);
  has_events_ = true;
  submitted();
}

void Queue::watch(cl::Event launch, std::shared_ptr<Trial> trial) {
  trials_.emplace_back(std::move(launch), std::move(trial));
  has_events_ = true;
}

void Queue::poll_events() {
  std::erase_if(callers_events_, [this](const cl::Event& event) {
    const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    if (status < 0 && failure_.empty()) {
      failure_ = "an event that the device had to wait for has failed, and so has its later work";
    }
    return status <= CL_COMPLETE;
  });
  std::erase_if(trials_, [this](const std::pair<cl::Event, std::shared_ptr<Trial>>& watched) {
    const auto& [launch, trial] = watched;
    const cl_int status = launch.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    trial->passed |= status == CL_COMPLETE;
    if (status < 0 && failure_.empty()) {
      failure_ = text(trial->kernel, ": the driver of ", hardware_.info().name,
                      " has not run the kernel, so the context's later work is lost too. "
                      "POCL_DEBUG=err shows why");
    }
    return status <= CL_COMPLETE;
  });
}

bool Queue::awaits_caller() {
  if (!callers_events_.empty()) poll_events();
  return !callers_events_.empty();
}

void Queue::check_events() {
  if (!has_events_) return;
  const Lock lock;
  poll_events();
  if (!failure_.empty()) throw DeviceError(failure_);
  has_events_ = !callers_events_.empty() || !trials_.empty();
}

void Queue::forget_events() {
  callers_events_.clear();
  trials_.clear();
  failure_.clear();
  has_events_ = false;
}

bool any_queue_awaits_caller() {
  return std::ranges::any_of(all_pending_work(),
                             [](const Fence& end) { return end.queue->awaits_caller(); });
}

void Queue::completed(std::uint64_t ticket) {
  std::uint64_t known = completed_;
  while (known < ticket && !completed_.compare_exchange_weak(known, ticket)) {
  }
}

void Queue::completed_if_sound(std::uint64_t ticket) {
  poll_events();
  if (failure_.empty()) completed(ticket);
}

bool Fence::passed() const { return queue == nullptr || queue->completed_ >= ticket; }

void Fence::wait() const {
  if (passed()) return;
  const trace::HostSpan span;
  queue->wait_with([this] { check(queue->commands().finish(), run_commands); });
  if (span) span.end("wait", "wait for a device");
}

void wait_unlocked(const Fences& fences) {
  if (std::ranges::all_of(fences, &Fence::passed)) return;
  const Unlocked unlocked;
  wait_for(fences);
}

}  // namespace ossicle::runtime
