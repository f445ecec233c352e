#include "accumulate/frames.hpp"

#include <functional>
#include <limits>
#include <map>

#include <ossicle/error.hpp>

#include "accumulate/burst.hpp"
#include "schedule/compute.hpp"
#include "schedule/submit.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;
using graph::Extra;
using graph::Value;
using runtime::Device;
using runtime::Route;
using storage::Part;

/// A burst ends early once its containers take this share of a device's memory.
constexpr std::size_t share_of_memory = 16;

/// An extra argument as it was at its call. A device that has the container already reads it in
/// place, and gets a copy only if that is about to change. Any other gets its copy at once, so the
/// upload runs beside the previous burst and leaves nothing on the device afterwards.
struct Held {
  /// A container's `value` is null once it may have changed.
  Extra extra;
  /// By device.
  std::vector<std::shared_ptr<Value>> copies = {};

  bool is_watched() const { return !copies.empty() && extra.value; }
  bool reads(const Value& whole) const { return is_watched() && &extra.value->whole() == &whole; }
  bool is_same(const Extra& other) const {
    return is_watched() && extra.value == other.value && extra.shape == other.shape &&
           extra.parts == other.parts;
  }

  bool can_stay_on(const Device& device) const {
    // The caller may have kept a pointer to the host's copy.
    return extra.value->storage.is_current(device, extra.seen_by(device)) &&
           !(device.shares_host_memory() && extra.value->whole().exposed != nullptr);
  }

  void copy_to(Device& device, Route route) {
    if (copies[device.index()]) return;
    const Range seen = extra.seen_by(device);
    auto copy = std::make_shared<Value>(
        storage::Storage(extra.type->size, extra.shape.size(), extra.value->storage.image()));
    copy->storage.receive(device, seen, seen.begin, extra.value->storage, seen, route);
    copies[device.index()] = std::move(copy);
  }
};

class Frames final : public graph::Node {
 public:
  /// Builds the kernels and places the cells, so that whatever can fail fails at the first call.
  /// Its own call is that of the first frame, without the containers.
  Frames(Value& cells, Call first, std::size_t burst)
      : Node(std::move(first), {.role = graph::Role::update, .hooked_inputs = 0}),
        target_(cells.whole()),
        place_(cells.storage.place()),
        burst_(burst) {
    plan_burst(filled_up(call), burst_, 0, target_, place_.begin).build();
    for (Extra& extra : call.extras) extra.value.reset();
    for (const Part& part : call.partition) {
      cells.storage.prepare(part.device, part.range, graph::Access::read);
      room_ = std::min(room_, part.device->info().memory / share_of_memory);
    }
  }

  bool fits(const Value& cells, const Call& next, std::size_t burst) const {
    const auto travels_alike = [](const Extra& a, const Extra& b) {
      return a.kind == b.kind && (a.kind != Extra::Kind::stored || a.type == b.type);
    };
    return next.function == call.function && burst == burst_ && cells.storage.place() == place_ &&
           next.shape == call.shape && next.partition == call.partition &&
           std::ranges::equal(next.extras, call.extras, travels_alike);
  }

  void add(const Call& next) {
    std::vector<Held> frame;
    frame.reserve(next.extras.size());
    for (const Extra& extra : next.extras) frame.push_back(hold(extra));
    watch(frame);
    std::ranges::move(frame, std::back_inserter(waiting_));
    if (++count_ == burst_ || bytes_ > room_) fold_waiting();
  }

  void run(graph::Group& /*group*/) override { fold_waiting(); }

  bool let_go(Value& read) override {
    try {
      for (Held& held : waiting_) {
        if (!held.reads(read)) continue;
        held.copies = std::ranges::find_if(waiting_, is_same_as(held.extra))->copies;
        for (const Part& part : call.partition) held.copy_to(*part.device, Route::in_line);
      }
    } catch (const Error&) {
      const graph::Running running(this);
      fold_waiting();  // which needs no further memory
    }
    watched_.erase(&read);
    for (std::vector<Held>* list : {&waiting_, &running_}) {
      for (Held& held : *list) {
        if (held.reads(read)) held.extra.value.reset();
      }
    }
    return true;
  }

 private:
  void fold_waiting() {
    if (count_ == 0) return;
    try {
      launch();
    } catch (const Error&) {
      if (!target_.failure) target_.lose(*call.devices);
    }
    // Its buffers stay out of the pool for one more burst, whose uploads would have to wait for it.
    watched_.clear();
    running_ = std::exchange(waiting_, {});
    watch(running_);
    count_ = bytes_ = 0;
  }

  static std::function<bool(const Held&)> is_same_as(const Extra& extra) {
    return [&extra](const Held& held) { return held.is_same(extra); };
  }

  Held hold(const Extra& extra) {
    Held held{extra};
    if (!extra.value) return held;
    extra.value->check();
    if (extra.kind == Extra::Kind::stored) {
      held.extra.value = Value::make(*extra.type, 1);
      held.extra.value->storage.copy(extra.value->storage, {0, 1});
      return held;
    }
    for (const std::vector<Held>* list : {&waiting_, &running_}) {
      const auto same = std::ranges::find_if(*list, is_same_as(extra));
      if (same == list->end()) continue;
      held.copies = same->copies;
      return held;
    }
    if (extra.shape.size() == 0) {
      held.extra.value.reset();
      return held;
    }
    const bool changes_unseen = extra.value->loan || &extra.value->whole() == &target_;
    held.copies.resize(call.devices->size());
    for (const Part& part : call.partition) {
      if (changes_unseen || !held.can_stay_on(*part.device))
        held.copy_to(*part.device, Route::aside);
    }
    if (changes_unseen) held.extra.value.reset();
    bytes_ += extra.shape.size() * extra.type->size;
    return held;
  }

  void watch(const std::vector<Held>& list) {
    for (const Held& held : list) {
      if (!held.is_watched()) continue;
      Value& whole = held.extra.value->whole();
      graph::Reading& reading = watched_[&whole];
      reading.node = this;
      if (!reading.is_linked()) whole.readers.push_back(reading);
    }
  }

  /// Repeats the frames in the places of a burst that the kernel will skip.
  Call filled_up(Call frames) const {
    const std::size_t wanted = burst_ * call.extras.size();
    for (std::size_t k = 0; frames.extras.size() < wanted; ++k) {
      frames.extras.push_back(Extra(frames.extras[k]));
    }
    return frames;
  }

  void launch() {
    Call frames = call;
    frames.extras.clear();
    for (const Held& held : waiting_) {
      Extra& extra = frames.extras.emplace_back(held.extra);
      for (const auto& copy : held.copies) extra.copies.push_back(copy.get());
    }
    for (const Part& part : call.partition) {
      const auto has_copy = [&](const Extra& extra) {
        return !extra.copies.empty() && extra.copies[part.device->index()] != nullptr;
      };
      // The next uploads need wait only for the burst before this one.
      if (!part.device->shares_host_memory() && std::ranges::any_of(frames.extras, has_copy)) {
        runtime::branch_off(*part.device);
      }
    }
    frames = filled_up(std::move(frames));
    plan_burst(frames, burst_, count_, target_, place_.begin).run();
  }

  Value& target_;
  Range place_;
  std::size_t burst_;
  std::size_t room_ = std::numeric_limits<std::size_t>::max();
  std::vector<Held> waiting_;
  std::vector<Held> running_;
  std::map<const Value*, graph::Reading> watched_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

void add_frame(Value& cells, const Call& call, std::size_t wanted_burst) {
  const std::size_t burst = burst_size(call, wanted_burst);
  const std::shared_ptr<graph::Node>& producer = cells.whole().producer;
  while (producer && producer->runner != std::thread::id()) graph::await_other_thread();
  std::shared_ptr<Frames> frames = std::dynamic_pointer_cast<Frames>(producer);
  if (!frames || !frames->fits(cells, call, burst)) {
    graph::compute(cells);
    graph::compute_readers(cells);
    frames = std::make_shared<Frames>(cells, call, burst);
    graph::submit_update(frames, cells.whole());
  }
  const graph::Running running(frames.get());
  frames->add(call);
  cells.check();
}

}  // namespace ossicle::skeletons
