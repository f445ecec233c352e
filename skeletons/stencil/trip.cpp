// Each chunk goes through all passes while it is on the device. Every pass lags behind the one
// before it by its reach, so it needs only that pass's last few slabs of the chunk before, which
// are kept. No cell is computed twice.

#include "stencil/trip.hpp"

#include "runtime/pool.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;
using graph::Operand;
using graph::Pipeline;
using graph::Value;

struct Constants {
  std::size_t most_steps = 8192;
  /// What the kept slabs may take of the memory, and the slabs of one input of a buffer.
  std::size_t share_of_memory = 4;
  std::size_t share_of_buffer = 4;
  /// An input that does not change is there for this chunk, the last and the next.
  std::size_t copies_of_constants = 3;
  /// Where the ends meet, both are there before and after a pass, and once more joined.
  std::size_t copies_at_seam = 4;
  /// A larger halo would be in another class of sizes anyway.
  std::size_t most_halo_share = 16;
};
constexpr Constants fixed;

class Trip {
 public:
  Trip(const Call& call, Stepper& stepper, std::span<const Operand> inputs,
       std::span<Value* const> outputs, std::size_t steps)
      : call_(call),
        stepper_(stepper),
        device_(call.first_device()),
        inputs_(inputs),
        outputs_(outputs),
        steps_(steps),
        count_(call.shape.slabs()),
        before_(stepper.window().halo.before[call.shape.rank - 1]),
        after_(stepper.window().halo.after[call.shape.rank - 1]),
        wraps_(stepper.window().border == Border::wrap) {
    for (std::size_t done = 0; done < steps;) {
      const std::size_t now = std::min(steps - done, stepper.most_steps());
      done += now;
      const std::size_t first = wraps_ ? done * before_ : 0;
      levels_.push_back({now, done, {first, first}});
    }
  }

  void run() {
    const std::size_t chunk = slabs_of_chunk();
    const auto needs = [&](std::size_t k) { return needs_of({k * chunk, (k + 1) * chunk}); };
    graph::Conveyor::current()->in_turn(
        divide_up(count_ + (wraps_ ? 0 : steps_ * after_), chunk), needs, [&](std::size_t k) {
          for (const graph::Need& need : needs(k)) {
            need.value->storage.prepare(need.device, need.range, graph::Access::read);
          }
          advance(levels_[0], (k + 1) * chunk);
          // Otherwise the kept slabs, which are older, would be evicted before what has been read.
          for (const graph::Need& need : needs(k)) {
            const auto is_it = [&](const Operand& field) {
              return field.value.get() == need.value;
            };
            if (std::ranges::any_of(inputs_.first(outputs_.size()), is_it))
              need.value->storage.retire(device_, need.range);
          }
          for (Level& level : std::span(levels_).subspan(1)) advance(level, (k + 1) * chunk);
        });
    if (wraps_) close_seam();
  }

 private:
  using Fields = SmallVector<std::shared_ptr<Value>>;

  /// What one pass gives.
  struct Level {
    std::size_t steps;
    /// With those of the passes before.
    std::size_t all_steps;
    /// The last slabs that have been computed.
    Range held;
    Fields fields = {};
  };

  Range elements(Range slabs) const {
    return {slabs.begin * call_.shape.slab_size(), slabs.end * call_.shape.slab_size()};
  }

  /// A chunk takes buffers of one size with and without its halo. Otherwise they could not stand in
  /// for each other, and freeing one waits for the whole device.
  std::size_t slabs_of_chunk() const {
    const std::size_t slabs = call_.partition[0].range.size() / call_.shape.slab_size();
    const std::size_t halo = levels_[0].steps * (before_ + after_);
    const std::size_t bytes = call_.shape.slab_size() * inputs_[0].type->size;
    return halo <= slabs / fixed.most_halo_share
               ? runtime::Pool::size_class(slabs * bytes) / bytes - halo
               : slabs;
  }

  graph::Needs needs_of(Range chunk) const {
    graph::Needs needs;
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
      const std::size_t lag = (k < outputs_.size() ? levels_[0].steps : steps_) * after_;
      const Range read = intersection(
          {left_of(chunk.begin, lag + levels_[0].steps * before_), chunk.end}, {0, count_});
      // Once the first pass is through, the fields are no longer read.
      if (left_of(chunk.begin, lag) < count_)
        needs.push_back({inputs_[k].value.get(), &device_, elements(read)});
    }
    return needs;
  }

  /// New values for some slabs, with those that the level holds of them.
  void move_to(Level& level, Range slabs) const {
    const Range room = elements(slabs), kept = elements(intersection(level.held, slabs));
    level.fields.resize(outputs_.size());
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      std::shared_ptr<Value> field =
          room.empty() ? nullptr : Value::make(*inputs_[k].type, room.end, room);
      if (!kept.empty())
        field->storage.receive(device_, room, kept.begin, level.fields[k]->storage, kept);
      level.fields[k] = std::move(field);
    }
    level.held = slabs;
  }

  /// Null fields stand for the trip's own inputs and outputs.
  void pass(const Piece& piece, const Fields* from, const Fields* to, std::size_t steps) const {
    SmallVector<Operand> inputs(inputs_.begin(), inputs_.end());
    SmallVector<Value*> outputs(outputs_.begin(), outputs_.end());
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (from != nullptr) inputs[k].value = (*from)[k];
      if (to != nullptr) outputs[k] = (*to)[k].get();
    }
    const std::span<const Operand> all(inputs.data(), inputs.size());
    stepper_.pass(piece, all, loading_late(all),
                  Pipeline::storing({outputs.data(), outputs.size()}), steps);
  }

  /// Computes all that the slabs up to `end` of the inputs allow.
  void advance(Level& level, std::size_t end) {
    const std::size_t lag = level.all_steps * after_;
    const Range own{level.held.end, std::min(left_of(end, lag), count_ - (wraps_ ? lag : 0))};
    if (own.end <= own.begin) return;
    Level* earlier = &level == levels_.data() ? nullptr : &level - 1;
    const bool is_last = &level == &levels_.back();
    is_last ? void(level.held = own) : move_to(level, {level.held.begin, own.end});
    const Range reads{left_of(own.begin, level.steps * before_),
                      std::min(own.end + level.steps * after_, count_)};
    pass({{&device_, elements(level.held)}, own, reads},
         earlier != nullptr ? &earlier->fields : nullptr, is_last ? nullptr : &level.fields,
         level.steps);
    if (earlier != nullptr)
      move_to(*earlier, {left_of(own.end, level.steps * before_), earlier->held.end});
  }

  /// The slabs that depend on both ends of the grid. Each pass computes fewer of them.
  void close_seam() {
    Fields from;
    for (Level& level : levels_) {
      level.fields.clear();
      const std::size_t left = steps_ - level.all_steps;
      Fields to;
      for (std::size_t k = 0; left > 0 && k < outputs_.size(); ++k)
        to.push_back(Value::make(*inputs_[k].type, call_.shape.size()));
      for (const Range own : {Range{0, steps_ * before_ + left * after_},
                              Range{count_ - steps_ * after_ - left * before_, count_}}) {
        if (own.empty()) continue;
        const std::size_t first = (own.begin + count_ - level.steps * before_) % count_;
        pass({{&device_, elements(own)},
              own,
              {first, first + own.size() + level.steps * (before_ + after_)}},
             from.empty() ? nullptr : &from, to.empty() ? nullptr : &to, level.steps);
      }
      from = std::move(to);
    }
  }

  const Call& call_;
  Stepper& stepper_;
  runtime::Device& device_;
  std::span<const Operand> inputs_;
  std::span<Value* const> outputs_;
  std::size_t steps_;
  std::size_t count_;
  /// The reach across slabs.
  std::size_t before_;
  std::size_t after_;
  bool wraps_;
  std::vector<Level> levels_;
};

}  // namespace

Pipeline loading_late(std::span<const Operand> inputs) {
  Pipeline load = Pipeline::loading(inputs);
  for (Pipeline::Leaf& leaf : load.leaves) leaf.is_late = true;
  return load;
}

std::size_t most_steps_of_trip(const Call& call, const Stepper& stepper, std::size_t fields) {
  // A function with side effects could tell that the steps are out of order.
  if (!graph::is_streaming() || call.ranks != nullptr || !call.is_pure() ||
      call.partition[0].device != call.partition.back().device) {
    return 0;
  }
  const std::size_t reach = stepper.window().halo.both(call.shape.rank - 1);
  if (reach == 0) return fixed.most_steps;
  const bool wraps = stepper.window().border == Border::wrap;
  const DeviceInfo& info = call.first_device().info();
  std::size_t slabs = wraps ? call.shape.slabs() / 2 : SIZE_MAX, bytes = 0;
  for (std::size_t k = 0; k < call.inputs.size(); ++k) {
    const std::size_t slab = call.shape.slab_size() * call.inputs[k].type->size;
    bytes += slab * (wraps ? fixed.copies_at_seam : k < fields ? 1 : fixed.copies_of_constants);
    if (wraps || k >= fields)
      slabs = std::min(slabs, info.max_allocation / fixed.share_of_buffer / slab);
  }
  const std::size_t steps = std::min(
      std::min(slabs, info.memory / fixed.share_of_memory / bytes) / reach, fixed.most_steps);
  return steps > stepper.most_steps() ? steps : 0;
}

void make_trip(const Call& call, Stepper& stepper, std::span<const Operand> inputs,
               std::span<Value* const> outputs, std::size_t steps) {
  Trip(call, stepper, inputs, outputs, steps).run();
}

}  // namespace ossicle::skeletons
