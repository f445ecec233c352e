// The devices' side of a trace. A command's events are kept until it has ended, and then give its
// times. A queue lets the host run only so far ahead, which bounds their number.

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <utility>

#include "runtime/hardware.hpp"
#include "runtime/process.hpp"
#include "runtime/trace_file.hpp"
#include "support/text.hpp"

namespace ossicle::runtime::trace {
namespace {

constexpr std::int64_t time_between_collections = 2'000'000;

/// The first and last of the OpenCL commands that make one span.
struct Events {
  cl_event first = nullptr;
  cl_event last = nullptr;  // null if there is only one
  /// The first was enqueued between these two times.
  std::int64_t before = 0;
  std::int64_t after = 0;

  cl_event latest() const { return last != nullptr ? last : first; }
};

thread_local Events enqueued;

void release(cl_event event) {
  if (event != nullptr && !exiting()) clReleaseEvent(event);
}

struct Command {
  Events events;
  const char* category;
  std::string name;
  Details details;
};

/// One queue of one device.
struct Track {
  std::uint64_t number = 0;
  std::deque<Command> running;
  /// The host's clock less the device's, as far as it is known.
  std::optional<std::int64_t> offset;
  std::int64_t busy_until = 0;
};

struct TracedContext {
  std::weak_ptr<Stats> identity;
  std::size_t number;
  std::map<const Queue*, Track> tracks = {};
};

// All of it needs the Lock.
std::list<TracedContext>& contexts() {
  static auto* const all = new std::list<TracedContext>;
  return *all;
}

std::string name_of(const Device& device) { return text("device ", device.index()); }

Track& track_of(const Device& device, const Queue& queue) {
  static std::size_t count = 0;
  auto context = std::ranges::find_if(contexts(), [&](const TracedContext& known) {
    return known.identity.lock() == device.stats();
  });
  if (context == contexts().end()) context = contexts().insert(context, {device.stats(), count++});
  Track& track = context->tracks[&queue];
  if (track.number == 0) {
    constexpr std::array names{"", ", second queue", ", third queue"};
    const Fences ends = device.pending_work();
    const auto place = std::ranges::find(ends, &queue, &Fence::queue) - ends.begin();
    track.number = File::get()->add_track(text("context ", context->number, ", ", name_of(device),
                                               names[place], ": ", device.info().name));
  }
  return track;
}

std::optional<std::int64_t> time_of(cl_event event, cl_profiling_info stage) {
  cl_ulong time = 0;
  if (clGetEventProfilingInfo(event, stage, sizeof time, &time, nullptr) != CL_SUCCESS) return {};
  return static_cast<std::int64_t>(time);
}

bool has_ended(const Command& command) {
  cl_int status = CL_COMPLETE;
  clGetEventInfo(command.events.latest(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                 nullptr);
  return status <= CL_COMPLETE;
}

void write(Track& track, Command& command) {
  const Events& events = command.events;
  const auto queued = time_of(events.first, CL_PROFILING_COMMAND_QUEUED);
  const auto started = time_of(events.first, CL_PROFILING_COMMAND_START);
  const auto ended = time_of(events.latest(), CL_PROFILING_COMMAND_END);
  std::int64_t begin = events.before;
  std::int64_t end = events.after;
  if (queued && started && ended) {
    // Each command bounds the offset. Moving it no further than it must follows a drifting clock
    // without adding the host's jitter.
    const std::int64_t least = events.before - *queued;
    track.offset = std::clamp(track.offset.value_or(least), least, events.after - *queued);
    begin = std::max(*started, *queued) + *track.offset;
    end = begin + std::max<std::int64_t>(*ended - *started, 0);
  } else {
    command.details.add("time", "of the enqueue; the queue gave none");
  }
  // Viewers drop spans that overlap in one row.
  if (begin < track.busy_until && end > track.busy_until) begin = track.busy_until;
  track.busy_until = std::max(track.busy_until, end);
  File::get()->add_span(track.number, begin, end, command.category, command.name, command.details);
  release(events.first);
  release(events.last);
}

void add(const Device& device, const Queue& queue, const char* category, std::string name,
         const Details& details) {
  Events events = std::exchange(enqueued, {});
  if (events.first == nullptr) return;
  events.after = now();
  const Lock lock;
  track_of(device, queue).running.push_back({events, category, std::move(name), details});
  static std::int64_t collected_at = 0;
  if (exiting()) {
    cl_event latest = events.latest();
    clWaitForEvents(1, &latest);
  } else if (events.after - collected_at < time_between_collections) {
    return;
  }
  collected_at = events.after;
  collect();
}

const char* reason_for(const Region& from, const Region& to) {
  if (const char* given = Cause::reason()) return given;
  if (from.device == nullptr) return "first use";
  if (from.device == to.device) return "regrouping";
  // A kernel needs data on the host if its device shares the host's memory.
  return to.device == nullptr && Cause::subject() == nullptr ? "host read" : "redistribution";
}

std::string extents(const std::size_t* sizes) {
  std::string all = text(sizes[0]);
  for (int d = 1; d < (sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1); ++d) all += text(" x ", sizes[d]);
  return all;
}

}  // namespace

_cl_event** next_event() {
  if (enqueued.first == nullptr) {
    enqueued.before = now();
    return &enqueued.first;
  }
  release(std::exchange(enqueued.last, nullptr));
  return &enqueued.last;
}

void launched(const Device& device, const Kernel& kernel, _cl_kernel* handle,
              const std::array<std::size_t, 3>& items, const std::size_t* group) {
  Details details;
  details.add("kernel", cl::Kernel(handle, true).getInfo<CL_KERNEL_FUNCTION_NAME>());
  details.add("work_items", extents(items.data()));
  if (group != nullptr) details.add("group", extents(group));
  add(device, device.queue(), "kernel", subject_of(kernel), details);
}

void copied(const Device& device, const Queue& queue, const Region& from, const Region& to) {
  const auto place = [](const Region& side) {
    return side.device == nullptr ? "host" : name_of(*side.device);
  };
  const char* reason = reason_for(from, to);
  const char* verb = from.device == nullptr ? "upload" : to.device == nullptr ? "download" : "copy";
  Details details;
  details.add("reason", reason).add("bytes", from.bytes.size());
  details.add("from", place(from)).add("to", place(to));
  if (const std::string* subject = Cause::subject()) details.add("for", *subject);
  add(device, queue, "transfer", text(verb, ": ", reason), details);
}

void cleared(const Region& region) {
  add(*region.device, region.device->queue(), "fill", "clear",
      Details().add("bytes", region.bytes.size()));
}

void collect() {
  const Lock lock;
  for (TracedContext& context : contexts()) {
    for (auto& [queue, track] : context.tracks) {
      for (; !track.running.empty() && has_ended(track.running.front()); track.running.pop_front())
        write(track, track.running.front());
    }
  }
  std::erase_if(contexts(), [](const TracedContext& context) {
    return context.identity.expired() && std::ranges::all_of(context.tracks, [](const auto& entry) {
             return entry.second.running.empty();
           });
  });
}

}  // namespace ossicle::runtime::trace
