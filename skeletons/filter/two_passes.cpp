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

  Range packs() const { return {0, divide_up(part.range.size(), pack)}; }
  Range shares() const { return {0, divide_up(part.range.size(), share)}; }
};

/// Where the element before a part is, if there is one.
struct Edge {
  std::shared_ptr<Value> value;
  std::size_t index = 0;
};

class TwoPasses {
 public:
  TwoPasses(const graph::Call& call, const Pipeline& load)
      : call_(call), type_(*call.inputs[0].type), load_(load.only_results()) {
    for (const Part& part : call.partition) parts_.push_back(split(part));
  }

  void mark(const Pipeline& load) {
    const SmallVector<Edge> edges =
        drops_repeats(call_) ? find_edges() : SmallVector<Edge>(parts_.size());
    Launches launches;
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      add(launches, {&mark_kernel, &call_, &load}, parts_[k], Access::overwrite)
          .buffer("edge", edges[k].value.get(), {edges[k].index, edges[k].index + 1}, Access::read);
    }
    launches.run();

    for (Marked& own : parts_) {
      auto* counts =
          reinterpret_cast<std::uint64_t*>(own.counts->on_host(own.shares(), Access::update));
      for (std::uint64_t& count : std::span(counts, own.shares().size())) {
        own.kept += std::exchange(count, own.kept);
      }
    }
  }

  void move(Side& side, bool rest) const {
    const auto size = [rest](const Marked& own) {
      return rest ? own.part.range.size() - own.kept : own.kept;
    };
    std::size_t here = 0;
    for (const Marked& own : parts_) here += size(own);
    const auto [written, count] = graph::place_among_all(call_, here);
    side.make_room(count, written);
    side.count = count;

    Launches launches;
    Range range{written.begin, written.begin};
    for (const Marked& own : parts_) {
      range = {range.end, range.end + size(own)};
      if (range.empty()) continue;
      const graph::KernelSpec spec{
          .file = own.part.device->wants_gpu_shapes() ? &gpu_move_kernel : &cpu_move_kernel,
          .call = &call_,
          .load = &load_,
          .store = {&side.hook, range},
          .passes_input = true};
      add(launches, spec, own, Access::read).number("rest", rest ? 1 : 0);
    }
    run_with_folds(launches, side.hook, Groups::some_idle);
    // On a cluster, the Filter's own result is all that it stores.
    for (std::shared_ptr<Value>& made : side.made) {
      made = graph::deal_out(call_, made, type_, {.columns = count}, written);
    }
  }

 private:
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

  SmallVector<Edge> find_edges() const {
    SmallVector<Edge> edges(parts_.size() + 1);
    for (std::size_t k = 1; k < parts_.size() + (call_.ranks != nullptr ? 1 : 0); ++k) {
      edges[k] = last_element(parts_[k - 1].part);
    }
    if (call_.ranks == nullptr) return edges;
    const graph::Entries last =
        graph::element_from_each(call_, edges.back().value.get(), edges.back().index, type_.size);
    if (last.earlier > 0) edges[0] = {last.value, last.earlier - 1};
    return edges;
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
    const bool has_work = store != nullptr && (!load_.stages.empty() || !store->stages.empty() ||
                                               !store->folds.empty());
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
  passes.mark(load);
  for (std::size_t k = 0; k < sides.size(); ++k) passes.move(sides[k], k == 1);
}

}  // namespace ossicle::skeletons
