#include <bit>
#include <utility>

#include "common/tiling.hpp"
#include "embedded/counting_cl.hpp"
#include "embedded/filter_common_cl.hpp"
#include "embedded/filter_mark_cl.hpp"
#include "embedded/filter_move_cpu_cl.hpp"
#include "embedded/filter_move_gpu_cl.hpp"
#include "filter/selection.hpp"
#include "graph/exchange.hpp"
#include "reduce/totals.hpp"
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

constexpr KernelFile mark_kernel{
    "osc_mark", {&embedded::counting_cl, &embedded::filter_common_cl, &embedded::filter_mark_cl}};
constexpr KernelFile gpu_move_kernel{
    "osc_move",
    {&embedded::counting_cl, &embedded::filter_common_cl, &embedded::filter_move_gpu_cl}};
constexpr KernelFile cpu_move_kernel{"osc_move",
                                     {&embedded::filter_common_cl, &embedded::filter_move_cpu_cl}};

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
  explicit TwoPasses(const graph::Call& call) : call_(call), type_(*call.inputs[0].type) {
    for (const Part& part : call.partition) parts_.push_back(split(part));
  }

  void mark() {
    const Pipeline pipeline = judging_pipeline(call_);
    const SmallVector<Edge> edges =
        drops_repeats(call_) ? find_edges(pipeline) : SmallVector<Edge>(parts_.size());
    Launches launches;
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      const Marked& own = parts_[k];
      add(launches, mark_kernel, pipeline, own, Access::overwrite)
          .buffer(edges[k].value.get(), {edges[k].index, edges[k].index + 1}, Access::read)
          .number(own.share);
    }
    launches.run();
    pipeline.commit();

    for (Marked& own : parts_) {
      auto* counts =
          reinterpret_cast<std::uint64_t*>(own.counts->on_host(own.shares(), Access::update));
      for (std::uint64_t& count : std::span(counts, own.shares().size())) {
        own.kept += std::exchange(count, own.kept);
      }
    }
  }

  Picked move(bool rest) const {
    const auto size = [rest](const Marked& own) {
      return rest ? own.part.range.size() - own.kept : own.kept;
    };
    std::size_t here = 0;
    for (const Marked& own : parts_) here += size(own);
    const auto [written, count] = graph::place_among_all(call_, here);
    const std::shared_ptr<Value> value = Value::make(type_, count, written);

    const Pipeline pipeline(call_, {call_.inputs.data(), 1}, graph::Keep::nothing);
    Launches launches;
    Range range{written.begin, written.begin};
    for (const Marked& own : parts_) {
      range = {range.end, range.end + size(own)};
      add_move(launches, pipeline, own, value.get(), range, rest);
      // It is built all the same, so that other data causes no build.
      if (range.empty()) launches.pop_back();
    }
    launches.run();
    return {graph::deal_out(call_, value, type_, {.columns = count}, written), count};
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

  SmallVector<Edge> find_edges(const Pipeline& pipeline) const {
    SmallVector<Edge> edges(parts_.size() + 1);
    for (std::size_t k = 1; k < parts_.size() + (call_.ranks != nullptr ? 1 : 0); ++k) {
      edges[k].value = last_element(pipeline, parts_[k - 1].part);
    }
    if (call_.ranks == nullptr) return edges;
    const graph::Entries last =
        graph::element_from_each(call_, edges.back().value.get(), 0, type_.size);
    if (last.earlier > 0) edges[0] = {last.value, last.earlier - 1};
    return edges;
  }

  /// Moves it as the rest of a part of one element that is not marked.
  std::shared_ptr<Value> last_element(const Pipeline& pipeline, const Part& part) const {
    const Marked last = split({part.device, {part.range.end - 1, part.range.end}});
    for (Value* zero : {last.marks.get(), last.counts.get()}) {
      std::fill_n(zero->on_host({0, 1}, Access::overwrite), zero->storage.element_size(),
                  std::byte{});
    }
    std::shared_ptr<Value> element = Value::make(type_, 1);
    Launches launches;
    add_move(launches, pipeline, last, element.get(), {0, 1}, true);
    launches.run();
    return element;
  }

  graph::Launch& add(Launches& launches, const KernelFile& file, const Pipeline& pipeline,
                     const Marked& own, Access access) const {
    const runtime::Device& device = *own.part.device;
    const std::size_t group = add_grouped(
        launches, own.part,
        {&file, &call_, &pipeline, own.pack, {{"OSC_UNIQUE", drops_repeats(call_) ? 1U : 0U}}},
        device.wants_gpu_shapes() ? folding_group(call_, type_, device) : 1);
    return launches.back()
        .buffer(own.marks.get(), own.packs(), access)
        .buffer(own.counts.get(), own.shares(), access)
        .grid(own.shares().size(), group);
  }

  void add_move(Launches& launches, const Pipeline& pipeline, const Marked& own, Value* result,
                Range range, bool rest) const {
    add(launches, own.part.device->wants_gpu_shapes() ? gpu_move_kernel : cpu_move_kernel, pipeline,
        own, Access::read)
        .buffer(result, range, Access::overwrite)
        .number(own.share)
        .number(rest ? 1 : 0);
  }

  const graph::Call& call_;
  const Type& type_;
  SmallVector<Marked> parts_;
};

}  // namespace

void select_in_two_passes(const graph::Call& call, Sides sides) {
  TwoPasses passes(call);
  passes.mark();
  for (std::size_t k = 0; k < sides.size(); ++k) sides[k] = passes.move(k == 1);
}

}  // namespace ossicle::skeletons
