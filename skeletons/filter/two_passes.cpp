#include <bit>
#include <utility>

#include "common/each.hpp"
#include "common/folding.hpp"
#include "common/tiling.hpp"
#include "common/totals.hpp"
#include "embedded/counting_cl.hpp"
#include "embedded/filter_common_cl.hpp"
#include "embedded/filter_mark_cl.hpp"
#include "embedded/filter_move_cpu_cl.hpp"
#include "embedded/filter_move_gpu_cl.hpp"
#include "embedded/folds_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/tile_cl.hpp"
#include "filter/selection.hpp"
#include "ranks/exchange.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::KernelFile;
using graph::Launches;
using graph::Pipeline;
using graph::Value;
using storage::Part;
using tuning::Parameter;

constexpr KernelFile mark_kernel{"osc_mark",
                                 {&embedded::counting_cl, &embedded::tile_cl,
                                  &embedded::filter_common_cl, &embedded::filter_mark_cl},
                                 {"marks", "counts", "edge"},
                                 {"share"}};
constexpr KernelFile gpu_move_kernel{
    "osc_move",
    {&embedded::shuffle_cl, &embedded::folds_cl, &embedded::counting_cl, &embedded::tile_cl,
     &embedded::filter_common_cl, &embedded::filter_move_gpu_cl},
    {"marks", "counts"},
    {"share", "rest"}};
constexpr KernelFile cpu_move_kernel{"osc_move",
                                     {&embedded::lanes_cl, &embedded::folds_cl, &embedded::tile_cl,
                                      &embedded::filter_common_cl, &embedded::filter_move_cpu_cl},
                                     {"marks", "counts"},
                                     {"share", "rest"}};

struct Constants {
  std::size_t gpu_least_share = 4096;
  std::size_t cpu_pack_bytes = 512;
  std::size_t cpu_least_share = 16384;
  std::size_t kept_share = 8;
};
constexpr Constants fixed;

const Parameter gpu_pack_bytes{
    DeviceKind::gpu, "filter.pack_bytes", "bytes in a pack, in two passes", 64, {16, 32, 64}};
const Parameter gpu_shares_per_unit{DeviceKind::gpu,
                                    "filter.groups",
                                    "groups for each compute unit, in two passes",
                                    32,
                                    {8, 16, 32, 64}};
const Parameter cpu_shares_per_unit{
    DeviceKind::cpu, "filter.chunks", "chunks for each core", 16, {2, 4, 16, 64}};

// Kernels keep a pack's flags and a share's count in 32 bits.
constexpr std::size_t largest_pack = 32;
constexpr std::size_t largest_share = std::size_t{1} << 31;

/// Where the element before a part is, if there is one.
struct Edge {
  std::shared_ptr<Value> value;
  std::size_t index = 0;
};

/// One part, with what the first pass leaves for the second.
struct Marked {
  Part part;
  std::size_t pack;
  std::size_t share;
  /// A word of flags for each pack.
  std::shared_ptr<Value> marks = nullptr;
  /// For each share, the number that it keeps; later, the number that the part keeps before it.
  std::shared_ptr<Value> counts = nullptr;
  std::size_t kept = 0;
  Edge edge = {};

  std::size_t count(bool rest) const { return rest ? part.range.size() - kept : kept; }
  Range packs() const { return {0, divide_up(part.range.size(), pack)}; }
  Range shares() const { return {0, divide_up(part.range.size(), share)}; }
};

/// What the chunks have left for one side.
struct Batches {
  void add(const Side& side, Range range, const runtime::Device& device) {
    if (range.empty()) return;
    count += range.size();
    for (const std::shared_ptr<Value>& value : side.made) {
      leaves |= count * value->storage.element_size() > device.info().memory / fixed.kept_share;
      if (leaves) graph::Conveyor::current()->send(*value, range);
    }
    made.push_back(side.made);
  }

  void join(const Side& side, std::size_t first) {
    for (auto& values : made) {
      const Range all{0, values.empty() ? 0 : values[0]->storage.capacity()};
      for (std::size_t k = 0; k < values.size(); ++k) {
        if (leaves) values[k]->storage.move_to_host();
        side.made[k]->storage.copy(values[k]->storage, all, first);
        side.made[k]->storage.tidy();
      }
      first += all.size();
      values.clear();
    }
  }

  std::vector<decltype(Side::made)> made;
  std::size_t count = 0;
  /// They are too many to stay on the device.
  bool leaves = false;
};

class TwoPasses {
 public:
  TwoPasses(const graph::Call& call, const Pipeline& load)
      : call_(call), type_(*call.inputs[0].type), load_(load.only_results()) {
    for (const Part& part : call.partition) parts_.push_back(split(part));
    if (drops_repeats(call)) find_edges();
  }

  void run(const Pipeline& load, Sides sides) {
    mark(load, {parts_.data(), parts_.size()});
    for (Side& side : sides) {
      const bool rest = &side != sides.data();
      std::size_t here = 0;
      for (const Marked& own : parts_) here += own.count(rest);
      const Range written = make_room(side, here);
      Launches launches = moves({parts_.data(), parts_.size()}, side, rest, written.begin);
      run_with_folds(launches, side.hook, Groups::some_idle);
      deal_out(side, written);
    }
  }

  /// Each chunk leaves values of its own, and those are joined once their sizes are known.
  void run_in_turn(const Pipeline& load, Sides sides) {
    Folds folds(sides[0].hook);
    SmallVector<Batches, 2> all(sides.size());
    Marked* next = parts_.data();
    graph::in_turn(call_.partition, [&](const storage::Partition& /*chunk*/) {
      Marked& own = *next++;
      mark(load, {&own, 1});
      for (std::size_t k = 0; k < sides.size(); ++k) {
        const Range range{0, own.count(k == 1)};
        sides[k].make_room(range.end, range);
        Launches launches = moves({&own, 1}, sides[k], k == 1, 0);
        k == 0 ? folds.run(launches, Groups::some_idle) : launches.run();
        all[k].add(sides[k], range, *own.part.device);
      }
      own.marks = own.counts = nullptr;
    });
    folds.finish();
    for (std::size_t k = 0; k < sides.size(); ++k) {
      const Range written = make_room(sides[k], all[k].count);
      all[k].join(sides[k], written.begin);
      deal_out(sides[k], written);
    }
  }

 private:
  void mark(const Pipeline& load, std::span<Marked> parts) const {
    Launches launches;
    for (const Marked& own : parts) {
      add(launches, {&mark_kernel, &call_, &load}, own, Access::overwrite)
          .buffer("edge", own.edge.value.get(), {own.edge.index, own.edge.index + 1}, Access::read);
    }
    launches.run();

    for (Marked& own : parts) {
      auto* counts =
          reinterpret_cast<std::uint64_t*>(own.counts->on_host(own.shares(), Access::update));
      for (std::uint64_t& count : std::span(counts, own.shares().size())) {
        own.kept += std::exchange(count, own.kept);
      }
    }
  }

  /// Returns the place of this rank's elements.
  Range make_room(Side& side, std::size_t here) const {
    const auto [written, count] = graph::place_among_all(call_, here);
    side.make_room(count, written);
    side.count = count;
    return written;
  }

  Launches moves(std::span<const Marked> parts, const Side& side, bool rest,
                 std::size_t first) const {
    Launches launches;
    for (Range range{first, first}; const Marked& own : parts) {
      range = {range.end, range.end + own.count(rest)};
      if (range.empty()) continue;
      const graph::KernelSpec spec{
          .file = own.part.device->wants_gpu_shapes() ? &gpu_move_kernel : &cpu_move_kernel,
          .call = &call_,
          .load = &load_,
          .store = {&side.hook, range},
          .passes_input = true};
      add(launches, spec, own, Access::read).number("rest", rest ? 1 : 0);
    }
    return launches;
  }

  // On a cluster, the Filter's own result is all that it stores.
  void deal_out(Side& side, Range written) const {
    for (std::shared_ptr<Value>& made : side.made) {
      made = graph::deal_out(call_, made, type_, {.columns = side.count}, written);
    }
  }

  Marked split(const Part& part) const {
    const bool gpu = part.device->wants_gpu_shapes();
    const std::size_t pack = std::clamp<std::size_t>(
        std::bit_floor((gpu ? gpu_pack_bytes(*part.device) : fixed.cpu_pack_bytes) / type_.size), 1,
        largest_pack);
    const std::size_t share =
        gpu ? cpu_chunk(part, fixed.gpu_least_share, 1, gpu_shares_per_unit(*part.device))
            : cpu_chunk(part, pack, fixed.cpu_least_share, cpu_shares_per_unit(*part.device));
    Marked own{part, pack, std::min(share, largest_share)};
    own.marks = Value::make(detail::type_of<std::uint32_t>(), own.packs().size());
    own.counts = Value::make(detail::type_of<std::uint64_t>(), own.shares().size());
    return own;
  }

  void find_edges() {
    for (std::size_t k = 1; k < parts_.size(); ++k)
      parts_[k].edge = last_element(parts_[k - 1].part);
    if (call_.ranks == nullptr) return;
    const Edge own = parts_.empty() ? Edge() : last_element(parts_.back().part);
    const graph::Entries last =
        graph::element_from_each(call_, own.value.get(), own.index, type_.size);
    if (last.earlier > 0 && !parts_.empty()) parts_[0].edge = {last.value, last.earlier - 1};
  }

  Edge last_element(const Part& part) const {
    const Range last{part.range.end - 1, part.range.end};
    const Edge edge{Value::make(type_, last.end, last), last.begin};
    Pipeline copying = load_;
    copying.sinks.push_back({copying.results[0].from, edge.value.get()});
    copying.results.clear();
    run_each(call_, copying, {{part.device, last}});
    return edge;
  }

  graph::Launch& add(Launches& launches, graph::KernelSpec spec, const Marked& own,
                     Access access) const {
    const runtime::Device& device = *own.part.device;
    spec.pack = own.pack;
    const Pipeline* store = spec.store.hook;
    const bool has_work = store != nullptr &&
                          (!load_.only_reads() || !store->stages.empty() || !store->folds.empty());
    spec.defines = {{"OSC_UNIQUE", drops_repeats(call_) ? 1U : 0U},
                    {"OSC_WHOLE_PACKS", has_work && own.pack > 1 ? 1U : 0U}};
    const std::size_t group =
        add_grouped(launches, own.part, spec,
                    device.wants_gpu_shapes() ? folding_group(call_, type_.size, device) : 1);
    return launches.back()
        .buffer("marks", own.marks.get(), own.packs(), access)
        .buffer("counts", own.counts.get(), own.shares(), access)
        .number("share", own.share)
        .grid(own.shares().size(), group);
  }

  const graph::Call& call_;
  const Type& type_;
  /// For every pass but the one that marks.
  Pipeline load_;
  SmallVector<Marked> parts_;
};

}  // namespace

void select_in_two_passes(const graph::Call& call, const Pipeline& load, Sides sides) {
  TwoPasses passes(call, load);
  graph::is_streaming() ? passes.run_in_turn(load, sides) : passes.run(load, sides);
}

}  // namespace ossicle::skeletons
