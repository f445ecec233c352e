// Reduce and Scan on segments. The elements are shared out evenly, wherever the segments begin.

#include <bit>

#include <ossicle/rearrange.hpp>
#include <ossicle/reduce.hpp>
#include <ossicle/scan.hpp>

#include "common/carry.hpp"
#include "common/own_calls.hpp"
#include "common/segment_map.hpp"
#include "common/tiling.hpp"
#include "embedded/entries_cl.hpp"
#include "embedded/entries_join_cl.hpp"
#include "embedded/fold_cpu_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/segment_map_cl.hpp"
#include "embedded/segments_common_cl.hpp"
#include "embedded/segments_cpu_cl.hpp"
#include "embedded/segments_gpu_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/vector_scan_cl.hpp"
#include "ranks/exchange.hpp"
#include "schedule/submit.hpp"
#include "segments/entries.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::KernelFile;
using graph::Launches;
using graph::Pipeline;
using graph::Value;
using storage::Part;

constexpr KernelFile folding_kernel(decltype(KernelFile::texts) texts) {
  return {"osc_fold_segments",
          texts,
          {"heads", "before", "starts", "entries", "leads"},
          {"share", "has_carry", "first_total", "spare"}};
}
constexpr KernelFile gpu_kernel =
    folding_kernel({&embedded::shuffle_cl, &embedded::segment_map_cl, &embedded::entries_cl,
                    &embedded::segments_common_cl, &embedded::segments_gpu_cl});
constexpr KernelFile cpu_kernel =
    folding_kernel({&embedded::shuffle_cl, &embedded::lanes_cl, &embedded::vector_scan_cl,
                    &embedded::fold_cpu_cl, &embedded::segment_map_cl, &embedded::entries_cl,
                    &embedded::segments_common_cl, &embedded::segments_cpu_cl});
constexpr KernelFile join_kernel{
    "osc_join_tails",
    {&embedded::shuffle_cl, &embedded::entries_cl, &embedded::entries_join_cl},
    {"entries", "running"}};

struct Constants {
  std::size_t gpu_group = 128;
  /// For a work-item that only reads and folds, and for one with more to do.
  std::size_t gpu_plain_bytes = 64;
  std::size_t gpu_busy_bytes = 32;
  /// A work-item has a bit for each.
  std::size_t gpu_most_items = 32;
  /// Segments are dense if they have fewer elements than this on average.
  std::size_t gpu_dense_length = 6;
  /// A share is a multiple of this, and so of any work-item's elements.
  std::size_t gpu_share_step = 4096;
  std::size_t gpu_shares_per_unit = 24;
  /// An entry counts the ends in a share in 30 bits.
  std::size_t gpu_largest_share = std::size_t{1} << 29;
  std::size_t join_group = 512;
  /// A Scan adds up a share one by one, so a longer one would round more.
  std::size_t cpu_share = 32768;
};
constexpr Constants fixed;

class SegmentNode : public graph::Node {
 protected:
  SegmentNode(graph::Call&& bound, const graph::Pattern& how, SegmentMap segments, bool commutative,
              const void* start)
      : Node(std::move(bound), how),
        map(std::move(segments)),
        entries_(call),
        commutative_(commutative),
        start_(*call.function, start) {}

  /// What the results of one part are.
  struct Target {
    Range range;
    bool has_spare = false;
  };

  void fold(const Pipeline& load, const Pipeline& store, std::span<const Target> targets,
            bool scans) const {
    if (call.ranks != nullptr || !graph::is_streaming()) {
      return fold(load, store, call.partition, targets, scans, nullptr);
    }
    Carry carry(std::bind_front(&SegmentNode::join, this));
    graph::in_turn(call.partition, [&](const storage::Partition& chunk) {
      fold(load, store, chunk, targets.first(1), scans, &carry);
      targets = targets.subspan(1);
    });
  }

  const SegmentMap map;

 private:
  // Each element goes to one of two launches, which could not share the hook's sinks.
  graph::Loads loads(std::size_t /*input*/) const override { return graph::Loads::again; }

  graph::Splitting splitting() const override {
    return {.unit = graph::Splitting::Unit::element, .scratch_bytes = map.bytes()};
  }

  void fold(const Pipeline& load, const Pipeline& store, const storage::Partition& parts,
            std::span<const Target> targets, bool scans, Carry* of_chunks) const {
    Shares shares;
    for (const Part& part : parts) {
      const std::size_t share = share_for(part);
      shares.add(part.device, divide_up(part.range.size(), share), share);
    }
    const bool has_carries = call.ranks != nullptr || of_chunks != nullptr || shares.count() > 1;
    SmallVector<std::shared_ptr<Value>, 2> leads(targets.size());
    for (std::size_t k = 0; has_carries && commutative_ && !scans && k < leads.size(); ++k) {
      if (!parts[k].device->wants_gpu_shapes()) continue;
      leads[k] = Value::make(entries_.type(), shares.parts[k].range.size());
    }
    std::shared_ptr<Value> running;
    if (has_carries) {
      fold_tails(load, parts, shares, {leads.data(), leads.size()});
      running = of_chunks != nullptr ? of_chunks->next(shares)
                                     : carry(call, shares, entries_.type().size,
                                             std::bind_front(&SegmentNode::join, this));
    }
    Launches launches;
    for (std::size_t k = 0; k < targets.size(); ++k) {
      const auto& [range, has_spare] = targets[k];
      if (range.empty()) continue;
      const Range own = shares.parts[k].range;
      graph::KernelSpec spec = entries_.spec(gpu_kernel, &load, start_.get());
      spec.store = {&store, range};
      add(launches, parts[k], shares.sizes[k], spec, scans)
          .buffer("entries", running.get(), {std::max<std::size_t>(own.begin, 1) - 1, own.end - 1},
                  Access::read)
          .buffer("leads", leads[k].get(), {0, own.size()}, Access::read)
          .number("has_carry", own.begin > 0 ? 1 : 0)
          .number("first_total", range.begin)
          .number("spare", has_spare ? range.size() : 0);
    }
    launches.run();
  }

  static std::size_t share_for(const Part& part) {
    if (!part.device->wants_gpu_shapes()) return fixed.cpu_share;
    const std::size_t even =
        std::min(cpu_chunk(part, fixed.gpu_share_step, 1, fixed.gpu_shares_per_unit),
                 fixed.gpu_largest_share);
    // Groups that are a power of two apart would all wait for the same channels of the memory.
    return even | fixed.gpu_share_step;
  }

  void fold_tails(const Pipeline& load, const storage::Partition& parts, Shares& shares,
                  std::span<const std::shared_ptr<Value>> leads) const {
    shares.entries = Value::make(entries_.type(), shares.count());
    Launches launches;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      add(launches, parts[k], shares.sizes[k], entries_.spec(gpu_kernel, &load), false)
          .buffer("entries", shares.entries.get(), shares.parts[k].range, Access::overwrite)
          .buffer("leads", leads[k].get(), {0, shares.parts[k].range.size()}, Access::overwrite)
          .number("has_carry", 0)
          .number("first_total", 0)
          .number("spare", 0);
    }
    launches.run();
  }

  std::shared_ptr<Value> join(const Shares& all) const {
    const Range range{0, all.count()};
    std::shared_ptr<Value> running = Value::make(entries_.type(), range.end);
    Launches joining;
    const std::size_t group = entries_.add(joining, {&call.first_device(), range},
                                           entries_.spec(join_kernel), fixed.join_group);
    joining.back()
        .buffer("entries", all.entries.get(), range, Access::read)
        .buffer("running", running.get(), range, Access::overwrite)
        .grid(1, group);
    joining.run();
    return running;
  }

  graph::Launch& add(Launches& launches, const Part& part, std::size_t share,
                     graph::KernelSpec spec, bool scans) const {
    const std::size_t size = call.inputs[0].type->size;
    spec.defines.push_back({"OSC_TAILS", spec.store.hook == nullptr ? 1U : 0U});
    spec.defines.push_back({"OSC_SCANS", scans ? 1U : 0U});
    spec.defines.push_back({"OSC_ORDERED", commutative_ ? 0U : 1U});
    std::size_t items = 0;
    if (part.device->wants_gpu_shapes()) {
      spec.pack = gpu_pack(size);
      const bool is_plain = !scans && spec.load->stages.empty();
      items = std::bit_floor(
          std::clamp((is_plain ? fixed.gpu_plain_bytes : fixed.gpu_busy_bytes) / size, spec.pack,
                     fixed.gpu_most_items));
      // A hook with checks ends in a branch, behind which the next pack's loads would wait.
      if (!spec.load->stages.empty()) spec.pack = items;
      spec.defines.push_back({"OSC_LOADS", items / spec.pack});
      spec.defines.push_back({"OSC_DENSE", !scans && spec.store.hook != nullptr &&
                                                   map.elements < fixed.gpu_dense_length * map.count
                                               ? 1U
                                               : 0U});
    } else {
      spec.file = &cpu_kernel;
      const bool in_vectors = scans && scans_in_vectors(call, *part.device);
      spec.pack = in_vectors ? 16 : scans ? 1 : cpu_folding_pack(size, commutative_);
      spec.defines.push_back({"OSC_IN_VECTORS", in_vectors ? 1U : 0U});
    }
    const std::size_t group =
        entries_.add(launches, part, spec, fixed.gpu_group, divide_up(items * size * 9, 8));
    return map.bind(launches.back(), part.range)
        .number("share", share)
        .grid(divide_up(part.range.size(), share), group);
  }

  EntryType entries_;
  bool commutative_;
  Start start_;
};

/// Gives the totals of the segments that have elements. A spare result then has the start value.
class TotalsNode final : public SegmentNode {
 public:
  TotalsNode(graph::Call&& bound, bool is_alone, const SegmentMap& segments, bool commutative,
             const void* start)
      : SegmentNode(std::move(bound), {.has_store_hook = is_alone, .talks = true}, segments,
                    commutative, start) {}

  storage::Partition result_parts() const override {
    return {{&call.first_device(), {0, call.result_shape.size()}}};
  }

  void run(graph::Group& group) override {
    if (call.shape.size() == 0) return;
    const std::size_t count = call.result_shape.size();
    SmallVector<Target, 2> targets;
    for (const Part& part : call.partition) {
      const bool is_last = part.range.end == call.shape.size();
      targets.push_back(
          {{map.segment_of(part.range.begin), is_last ? count : map.segment_of(part.range.end)},
           is_last && count > map.count});
    }
    const auto fold_into = [&](const Pipeline& store) {
      fold(group.load, store, {targets.data(), targets.size()}, false);
    };
    if (pattern.has_store_hook) return fold_into(group.store);
    Value& result = *group.results[0];
    if (call.ranks == nullptr) return fold_into(Pipeline::storing(&result));

    const Range written =
        targets.empty() ? Range() : Range{targets[0].range.begin, targets.back().range.end};
    const std::shared_ptr<Value> totals = Value::make(*result_types[0], count, written);
    fold_into(Pipeline::storing(totals.get()));
    const Range own = result.held(count);
    graph::fetch(call.ranks, &result, std::array{graph::Request{own, own.begin}},
                 {totals.get(), written});
  }
};

class RunningNode final : public SegmentNode {
 public:
  RunningNode(graph::Call&& bound, const SegmentMap& segments, bool commutative, const void* start)
      : SegmentNode(std::move(bound), {.has_store_hook = true, .in_place = true, .talks = true},
                    segments, commutative, start) {}

  void run(graph::Group& group) override {
    if (call.shape.size() == 0) return;
    SmallVector<Target, 2> targets;
    for (const Part& part : call.partition) targets.push_back({part.range});
    fold(group.load, group.store, {targets.data(), targets.size()}, true);
  }
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

void Reduction::run_on_segments(Arguments outputs, Arguments arguments,
                                const Segmentation& segments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const SegmentTables& tables = tables_of(segments);
    const skeletons::SegmentMap& map = tables.map;
    const auto bind = [&](Arguments results, std::size_t count, const auto& binder) {
      graph::Call call =
          binder(function(), results, arguments, 1, 0,
                 graph::Form{.result_shape = Shape{.columns = count}, .unlisted = 1});
      skeletons::check_covers(*function(), segments, call.shape.size());
      skeletons::check_fold(call, options_.associative);
      return call;
    };
    const auto fold = [&](Arguments results, std::size_t count) {
      graph::together(graph::Talks::always, [&] {
        graph::Call call = bind(results, count, graph::bind);
        const bool is_alone = call.ranks == nullptr && call.partition.size() == 1;
        graph::submit(graph::make_recycled<skeletons::TotalsNode>(
                          std::move(call), is_alone, map, is_commutative(),
                          start_.empty() ? nullptr : start_.data()),
                      results);
      });
    };
    if (!tables.gaps) return fold(outputs, map.count);

    const Distribution distribution =
        bind(outputs, segments.size(), graph::check_call).distribution;
    if (start_.empty()) {
      graph::refuse(*function(),
                    text("segment ", tables.gaps->first, " is empty, and there is no start value"));
    }
    Array totals(*arguments[0].type, {.columns = map.count == 0 ? 1U : 0U});
    map.count == 0 ? totals.fill(0, start_.data())
                   : fold(std::array{writing(totals, true)}, map.count + 1);
    gather(outputs[0], reading(totals), reading(tables.gaps->slots));
    skeletons::inherit(outputs, distribution);
  });
}

void Prefixes::run_on_segments(Arguments outputs, Arguments arguments, const Segmentation& segments,
                               const void* start) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    graph::Call call =
        graph::bind(function(), outputs, arguments, 1, 0, {.unlisted = start != nullptr ? 2U : 1U});
    skeletons::check_covers(*function(), segments, call.shape.size());
    skeletons::check_fold(call, options_.associative);
    graph::submit(
        graph::make_recycled<skeletons::RunningNode>(std::move(call), tables_of(segments).map,
                                                     function()->common().commutative, start),
        outputs);
  });
}

}  // namespace ossicle::detail
