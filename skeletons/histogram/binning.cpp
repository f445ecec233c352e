#include "histogram/binning.hpp"

#include <bit>
#include <limits>

#include "common/tiling.hpp"
#include "embedded/histogram_bin_cl.hpp"
#include "embedded/histogram_cpu_cl.hpp"
#include "embedded/histogram_floats_cl.hpp"
#include "embedded/histogram_gpu_cl.hpp"
#include "embedded/histogram_share_cl.hpp"
#include "embedded/histogram_span_cl.hpp"
#include "embedded/histogram_sums_cl.hpp"
#include "embedded/histogram_weights_cl.hpp"
#include "graph/exchange.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Call;
using graph::KernelFile;
using graph::Launches;
using graph::Pipeline;
using graph::Value;
using storage::Part;
using tuning::Parameter;

constexpr KernelFile span_kernel{"osc_span",
                                 {&embedded::histogram_floats_cl, &embedded::histogram_weights_cl,
                                  &embedded::histogram_share_cl, &embedded::histogram_span_cl}};
constexpr KernelFile gpu_kernel{
    "osc_histogram",
    {&embedded::histogram_floats_cl, &embedded::histogram_weights_cl, &embedded::histogram_share_cl,
     &embedded::histogram_sums_cl, &embedded::histogram_bin_cl, &embedded::histogram_gpu_cl}};
constexpr KernelFile cpu_kernel{
    "osc_histogram",
    {&embedded::histogram_floats_cl, &embedded::histogram_weights_cl, &embedded::histogram_share_cl,
     &embedded::histogram_sums_cl, &embedded::histogram_bin_cl, &embedded::histogram_cpu_cl}};

struct Constants {
  std::size_t gpu_local_bytes = 32768;
  std::size_t cpu_pack = 64;
  std::size_t cpu_pack_bytes = 1024;
  std::size_t least_share = 8192;
  /// A CPU copies only tables up to this size, since larger ones would crowd its cache.
  std::size_t cpu_copied_words = 4096;
  /// With a spare word, keeps tables out of each other's cache lines and sets.
  std::size_t table_alignment = 32;
};
constexpr Constants fixed;

const Parameter gpu_group{
    DeviceKind::gpu, "histogram.group", "work-items in a group", 512, {128, 256, 512, 1024}};
const Parameter gpu_bytes_per_item{DeviceKind::gpu,
                                   "histogram.item_bytes",
                                   "bytes that a work-item loads at once",
                                   32,
                                   {16, 32, 64}};
// Six make whole waves, whether two or three groups fit a unit.
const Parameter gpu_shares_per_unit{
    DeviceKind::gpu, "histogram.groups", "groups for each compute unit", 6, {6, 12, 24}};
const Parameter cpu_copies{
    DeviceKind::cpu, "histogram.copies", "copies of a small table for each chunk", 4, {2, 4, 8}};
const Parameter cpu_shares_per_unit{
    DeviceKind::cpu, "histogram.chunks", "chunks for each core", 4, {1, 2, 4, 8}};

constexpr std::size_t largest_count = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t largest_share = std::size_t{1} << 30;

/// A launch's number of groups, and the elements that each takes.
struct Split {
  std::size_t groups;
  std::size_t share;
};

/// Adds a launch in which each group takes a share, on a CPU one of at least `cpu_least` elements.
Split add_shares(Launches& launches, const Part& part, graph::KernelSpec spec,
                 std::size_t cpu_least) {
  std::size_t widest = 0;
  for (const graph::Operand& input : spec.call->inputs) widest = std::max(widest, input.type->size);
  const bool gpu = part.device->wants_gpu_shapes();
  spec.pack = gpu ? gpu_pack(widest)
                  : std::bit_floor(
                        std::clamp<std::size_t>(fixed.cpu_pack_bytes / widest, 1, fixed.cpu_pack));
  const std::size_t bytes = spec.pack * spec.call->inputs.size() * std::max<std::size_t>(widest, 4);
  const std::size_t loads =
      gpu ? std::max<std::size_t>(gpu_bytes_per_item(*part.device) / bytes, 1) : 1;
  spec.defines.push_back({"OSC_LOADS", loads});
  const std::size_t group = add_grouped(launches, part, spec, gpu ? gpu_group(*part.device) : 1);

  const std::size_t least = std::max(fixed.least_share, gpu ? 0 : cpu_least);
  const std::size_t share = std::min(
      cpu_chunk(part, group * loads * spec.pack, least,
                gpu ? gpu_shares_per_unit(*part.device) : cpu_shares_per_unit(*part.device)),
      largest_share);
  const Split split{divide_up(part.range.size(), share), share};
  launches.back().grid(split.groups, group);
  return split;
}

/// Reads the weights, to give their sums no more digits than they need.
Format exact_format(const Call& call) {
  struct Span {
    std::uint32_t lowest_complement, highest, flags;
  };
  Format format{.weighted = true, .fraction = call.inputs[1].type->size == 4 ? 23U : 52U};
  const Pipeline pipeline(call, {call.inputs.data(), 2}, graph::Keep::nothing);
  Launches launches;
  SmallVector<std::shared_ptr<Value>> spans;
  for (const Part& part : call.partition) {
    const Split split =
        add_shares(launches, part, {&span_kernel, &call, &pipeline, 1, format.defines()}, 0);
    spans.push_back(Value::make(detail::type_of<Span>(), split.groups));
    launches.back()
        .buffer(spans.back().get(), {0, split.groups}, Access::overwrite)
        .number(split.share);
  }
  launches.run();

  Span all{};
  const auto include = [&](std::uint32_t lowest_complement, std::uint32_t highest,
                           std::uint32_t flags) {
    all = {std::max(all.lowest_complement, lowest_complement), std::max(all.highest, highest),
           all.flags | flags};
  };
  for (const std::shared_ptr<Value>& found : spans) {
    const std::size_t count = found->storage.capacity();
    const auto* first = reinterpret_cast<const Span*>(found->on_host({0, count}, Access::read));
    for (const Span& span : std::span(first, count)) {
      include(span.lowest_complement, span.highest, span.flags);
    }
  }
  const std::vector<std::uint64_t> ranks =
      graph::numbers_from_each(
          call, std::array<std::uint64_t, 3>{all.lowest_complement, all.highest, all.flags})
          .all;
  for (std::size_t k = 0; k < ranks.size(); k += 3) include(ranks[k], ranks[k + 1], ranks[k + 2]);
  format.lowest = std::min(~all.lowest_complement, all.highest);
  // The places, a mantissa with its leading one, room for every element in one bin, and a sign.
  format.digits = divide_up(
      all.highest - format.lowest + format.fraction + 1 + std::bit_width(call.shape.size()) + 1,
      32);
  format.words = format.digits + (all.flags != 0 ? 1 : 0);
  return format;
}

Format format_for(const Call& call, bool repeatable) {
  if (call.inputs.size() == 1) return {};
  const Number weight = call.inputs[1].type->number;
  if (!is_floating(weight)) return {.weighted = true, .digits = 2, .words = 2};
  // On a CPU, few and long sums would round badly.
  const auto on_cpu = [](const Part& part) { return !part.device->wants_gpu_shapes(); };
  const bool rounds =
      !repeatable && weight == Number::f32 &&
      graph::place_among_all(call, std::ranges::count_if(call.partition, on_cpu)).second == 0;
  return rounds ? Format{.weighted = true, .rounding = true} : exact_format(call);
}

/// One part's launch, and its place among the tables.
struct Plan {
  Range tables;
  std::size_t share;
  /// The groups that share a table on a GPU, or the tables of each group on a CPU.
  std::size_t ratio;
};

Plan plan(Launches& launches, const Part& part, graph::KernelSpec spec, const Tables& tables) {
  if (part.device->wants_gpu_shapes()) {
    spec.file = &gpu_kernel;
    spec.defines.push_back(
        {"OSC_ROOM", std::min(fixed.gpu_local_bytes, part.device->info().local_memory) / 4});
    const Split split = add_shares(launches, part, spec, 0);
    const std::size_t sharing = tables.format.weighted ? split.groups : largest_count / split.share;
    return {{tables.count, tables.count + divide_up(split.groups, sharing)}, split.share, sharing};
  }
  spec.file = &cpu_kernel;
  const std::size_t most_copies = cpu_copies(*part.device);
  spec.defines.push_back({"OSC_COPIES", most_copies});
  const std::size_t copies = tables.table_words <= fixed.cpu_copied_words ? most_copies : 1;
  // Clearing and adding up a group's tables should not take longer than filling them.
  const Split split = add_shares(launches, part, spec, 2 * copies * tables.table_words);
  return {{tables.count, tables.count + split.groups * copies}, split.share, copies};
}

}  // namespace

Tables fill_tables(const Call& call, std::size_t bins, bool repeatable) {
  Tables tables{format_for(call, repeatable)};
  tables.table_words = round_up(bins * tables.format.words + 1, fixed.table_alignment);

  const Pipeline pipeline(call, {call.inputs.data(), call.inputs.size()}, graph::Keep::worthwhile);
  Launches launches;
  SmallVector<Plan> plans;
  for (const Part& part : call.partition) {
    plans.push_back(
        plan(launches, part, {nullptr, &call, &pipeline, 1, tables.format.defines()}, tables));
    tables.count = plans.back().tables.end;
  }
  tables.value = Value::make(detail::type_of<std::uint32_t>(), tables.count * tables.table_words);
  for (std::size_t k = 0; k < plans.size(); ++k) {
    runtime::Device* device = call.partition[k].device;
    if (device->wants_gpu_shapes()) {
      // It stays the device's buffer for the launch, which records the write.
      runtime::clear(tables.value->storage.prepare(device, tables.words_of(plans[k].tables),
                                                   Access::overwrite));
    }
    tables.bind(launches[k], plans[k].tables, Access::overwrite)
        .number(bins)
        .number(plans[k].share)
        .number(plans[k].ratio);
  }
  launches.run();
  pipeline.commit();
  return tables;
}

}  // namespace ossicle::skeletons
