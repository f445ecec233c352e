#include <map>

#include <ossicle/error.hpp>

#include "launch/builders.hpp"
#include "launch/launch.hpp"
#include "runtime/trace.hpp"

namespace ossicle::graph {

class Runner {
 public:
  explicit Runner(std::span<Launch> launches) : launches_(launches) {}

  void run() {
    const storage::Job job;
    try {
      Conveyor* conveyor = Conveyor::current();
      conveyor != nullptr ? one_by_one(*conveyor) : together();
      spread_doubts();
    } catch (const Error&) {
      // What is half written is lost, unless it can be computed again.
      for_each_buffer(launches_, [&](const Launch& launch, const Launch::Binding& binding) {
        Value& value = *binding.value;
        if (has_begun_ && binding.access != Access::read && !value.producer &&
            !value.whole().failure && !value.loan) {
          value.whole().lose(*launch.call_->devices);
        }
      });
      tidy(launches_);
      throw;
    }
  }

 private:
  template <class Visit>
  static void for_each_buffer(std::span<Launch> launches, const Visit& visit) {
    for (const Launch& launch : launches) {
      for (const Launch::Binding& binding : launch.arguments_.bindings) {
        if (binding.value != nullptr) visit(launch, binding);
      }
    }
  }

  static void tidy(std::span<Launch> launches) {
    for_each_buffer(launches, [](const Launch& /*launch*/, const Launch::Binding& binding) {
      binding.value->storage.tidy();
    });
  }

  /// Leaves their buffers pinned.
  static void prepare(std::span<Launch> launches, std::optional<storage::Pin>& pin) {
    pin.emplace();
    for_each_buffer(launches, [](const Launch& launch, const Launch::Binding& binding) {
      binding.value->storage.touch(*launch.device_, binding.range);
    });
    try {
      for (Launch& launch : launches) launch.prepare();
    } catch (const OutOfMemory&) {
      // The launches may need only a little of a large buffer, or other programs may hold memory.
      pin.reset();
      bool has_freed = false;
      for (const Launch& launch : launches) has_freed |= storage::Storage::vacate(*launch.device_);
      if (!has_freed) throw;
      pin.emplace();
      for (Launch& launch : launches) launch.prepare();
    }
  }

  void enqueue(Launch& launch) {
    launch.enqueue();
    has_begun_ = true;
  }

  void together() {
    for (const Launch& launch : launches_) launch.await_turn();
    // Every transfer goes first, so that no device waits behind another's kernel for its data.
    std::optional<storage::Pin> pin;
    prepare(launches_, pin);
    for (Launch& launch : launches_) enqueue(launch);
    tidy(launches_);
  }

  /// The devices take turns.
  std::vector<Launch*> interleaved() const {
    std::multimap<std::size_t, Launch*> by_round;
    std::map<const runtime::Device*, std::size_t> counts;
    for (Launch& launch : launches_) by_round.emplace(counts[launch.device_]++, &launch);
    std::vector<Launch*> order;
    order.reserve(launches_.size());
    for (const auto& [round, launch] : by_round) order.push_back(launch);
    return order;
  }

  /// For each launch, what it writes and no later one uses.
  static std::vector<Needs> last_writes(const std::vector<Launch*>& order) {
    std::vector<Needs> writes(order.size());
    std::map<const Value*, storage::RangeSet> later;
    for (std::size_t k = order.size(); k-- > 0;) {
      for_each_buffer({order[k], 1}, [&](const Launch& launch, const Launch::Binding& binding) {
        if (binding.access != Access::read && later[binding.value].within(binding.range).empty()) {
          writes[k].push_back({binding.value, launch.device_, binding.range});
        }
      });
      for_each_buffer({order[k], 1}, [&](const Launch& /*launch*/, const Launch::Binding& binding) {
        later[binding.value].add(binding.range);
      });
    }
    return writes;
  }

  void one_by_one(Conveyor& conveyor) {
    const std::vector<Launch*> order = interleaved();
    const std::vector<Needs> writes = last_writes(order);
    for (std::size_t k = 0; k < order.size(); ++k) {
      Launch& launch = *order[k];
      conveyor.report(k, order.size(), *launch.device_);
      launch.await_turn();
      std::optional<storage::Pin> pin;
      const runtime::trace::Cause cause(is_streaming() ? "streaming" : nullptr);
      prepare({&launch, 1}, pin);
      conveyor.before_kernel(*launch.device_);
      enqueue(launch);
      tidy({&launch, 1});
      Needs next;
      const auto add = [&](const Launch& reader, const Launch::Binding& binding) {
        if (binding.access == Access::overwrite) return;
        next.push_back({binding.value, reader.device_, binding.range, binding.extent});
      };
      if (k + 1 < order.size()) for_each_buffer({order[k + 1], 1}, add);
      conveyor.after_kernel(next, writes[k]);
    }
  }

  /// Which part had the bad element must not decide which elements can be read.
  void spread_doubts() const {
    SmallVector<std::pair<Value*, runtime::Doubts>, 2> all;
    for (const Launch& launch : launches_) {
      for (const auto& [k, doubts] : launch.doubts_) {
        Value* value = launch.arguments_.bindings[k].value;
        auto known = std::ranges::find_if(all, [&](const auto& one) { return one.first == value; });
        if (known == all.end()) known = all.insert(known, {value, {}});
        known->second.add(doubts);
        known->second.bundle_if_many();
      }
    }
    for (const auto& [value, doubts] : all)
      value->storage.doubt({0, value->storage.capacity()}, doubts);
  }

  std::span<Launch> launches_;
  bool has_begun_ = false;
};

void build(std::span<Launch> launches) {
  std::vector<LazyKernel*> unbuilt;
  for (Launch& launch : launches) {
    if (!launch.kernel_.is_built()) unbuilt.push_back(&launch.kernel_);
  }
  if (!unbuilt.empty()) build_all(unbuilt);
}

void run(std::span<Launch> launches) {
  build(launches);
  Runner(launches).run();
}

}  // namespace ossicle::graph
