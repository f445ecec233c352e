#include "histogram/binning.hpp"

#include <bit>
#include <limits>

#include "common/folding.hpp"
#include "common/tiling.hpp"
#include "embedded/folds_cl.hpp"
#include "embedded/histogram_bin_cl.hpp"
#include "embedded/histogram_cpu_cl.hpp"
#include "embedded/histogram_floats_cl.hpp"
#include "embedded/histogram_gpu_cl.hpp"
#include "embedded/histogram_share_cl.hpp"
#include "embedded/histogram_span_cl.hpp"
#include "embedded/histogram_sums_cl.hpp"
#include "embedded/histogram_weights_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/tile_cl.hpp"
#include "ranks/exchange.hpp"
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

// Those of each twin follow the lead's.
constexpr std::array tables_names{"tables0", "tables1", "tables2", "tables3"};
constexpr std::array bins_names{"bins0", "bins1", "bins2", "bins3"};
constexpr std::array table_words_names{"table_words0", "table_words1", "table_words2",
                                       "table_words3"};

constexpr KernelFile binning_kernel(const std::string_view* folding, const std::string_view* own) {
  KernelFile file{"osc_histogram",
                  {folding, &embedded::folds_cl, &embedded::tile_cl, &embedded::histogram_floats_cl,
                   &embedded::histogram_weights_cl, &embedded::histogram_share_cl,
                   &embedded::histogram_sums_cl, &embedded::histogram_bin_cl, own},
                  {},
                  {"digits", "words", "lowest", "share", "ratio"}};
  std::ranges::copy(tables_names, file.buffers.begin());
  std::ranges::copy(table_words_names, std::ranges::copy(bins_names, file.numbers.begin() + 5).out);
  return file;
}
constexpr KernelFile gpu_kernel =
    binning_kernel(&embedded::shuffle_cl, &embedded::histogram_gpu_cl);
constexpr KernelFile cpu_kernel = binning_kernel(&embedded::lanes_cl, &embedded::histogram_cpu_cl);
constexpr KernelFile span_kernel{
    "osc_span",
    {&embedded::folds_cl, &embedded::tile_cl, &embedded::histogram_floats_cl,
     &embedded::histogram_weights_cl, &embedded::histogram_share_cl, &embedded::histogram_span_cl},
    {"spans"},
    {"share"}};

struct Constants {
  std::size_t gpu_local_bytes = 32768;
  /// Where folds take local memory too.
  std::size_t gpu_group_with_folds = 256;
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
  for (const Pipeline::Result& input : spec.load->results)
    widest = std::max(widest, input.type->size);
  const bool gpu = part.device->wants_gpu_shapes();
  spec.pack = gpu ? gpu_pack(widest)
                  : std::bit_floor(
                        std::clamp<std::size_t>(fixed.cpu_pack_bytes / widest, 1, fixed.cpu_pack));
  const std::size_t bytes = spec.pack * spec.call->inputs.size() * std::max<std::size_t>(widest, 4);
  const std::size_t loads =
      gpu ? std::max<std::size_t>(gpu_bytes_per_item(*part.device) / bytes, 1) : 1;
  spec.defines.push_back({"OSC_LOADS", loads});
  const std::size_t group =
      add_grouped(launches, part, spec,
                  !gpu                                                 ? 1
                  : local_bytes_of_folds(*spec.load, *part.device) > 0 ? fixed.gpu_group_with_folds
                                                                       : gpu_group(*part.device));

  const std::size_t least = std::max(fixed.least_share, gpu ? 0 : cpu_least);
  const std::size_t share = std::min(
      cpu_chunk(part, group * loads * spec.pack, least,
                gpu ? gpu_shares_per_unit(*part.device) : cpu_shares_per_unit(*part.device)),
      largest_share);
  const Split split{divide_up(part.range.size(), share), share};
  launches.back().number("share", share).grid(split.groups, group);
  return split;
}

/// Reads the weights, to give their sums no more digits than they need.
Format exact_format(const Call& call, const Pipeline& load) {
  struct Span {
    std::uint32_t lowest_complement, highest, flags;
  };
  Format format{.weighted = true, .fraction = call.inputs[1].type->size == 4 ? 23U : 52U};
  const Pipeline pipeline = load.only_results();
  Launches launches;
  SmallVector<std::shared_ptr<Value>> spans;
  for (const Part& part : call.partition) {
    const Split split =
        add_shares(launches, part, {&span_kernel, &call, &pipeline, 1, format.defines()}, 0);
    spans.push_back(Value::make(detail::type_of<Span>(), split.groups));
    launches.back().buffer("spans", spans.back().get(), {0, split.groups}, Access::overwrite);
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

// On a CPU, few and long sums would round badly.
std::size_t parts_on_cpus(const Call& call) {
  return std::ranges::count_if(call.partition,
                               [](const Part& part) { return !part.device->wants_gpu_shapes(); });
}

/// Adds one part's launch, and returns its number of tables for each histogram.
std::size_t plan(Launches& launches, const Part& part, graph::KernelSpec spec, const Format& format,
                 std::size_t table_words) {
  const runtime::Device& device = *part.device;
  if (device.wants_gpu_shapes()) {
    const std::size_t shares =
        (spec.twins.size() + 1) * (spec.load->folds.empty() || device.traits().inline_ptx ? 1 : 2);
    spec.file = &gpu_kernel;
    spec.defines.push_back(
        {"OSC_ROOM", std::min(fixed.gpu_local_bytes, device.info().local_memory) / 4 / shares});
    const Split split = add_shares(launches, part, spec, 0);
    const std::size_t sharing = format.weighted ? split.groups : largest_count / split.share;
    launches.back().number("ratio", sharing);
    return divide_up(split.groups, sharing);
  }
  spec.file = &cpu_kernel;
  spec.defines.push_back({"OSC_COPIES", cpu_copies(device)});
  const std::size_t copies = table_words <= fixed.cpu_copied_words ? cpu_copies(device) : 1;
  // Clearing and adding up a group's tables should not take longer than filling them.
  const Split split = add_shares(launches, part, spec, 2 * copies * table_words);
  launches.back().number("ratio", copies);
  return split.groups * copies;
}

}  // namespace

bool inspects_weights(const Call& call, bool repeatable) {
  if (call.inputs.size() == 1 || !is_floating(call.inputs[1].type->number)) return false;
  return repeatable || call.inputs[1].type->number != Number::f32 || parts_on_cpus(call) > 0;
}

Format format_for(const Call& call, const Pipeline& load, bool repeatable) {
  if (call.inputs.size() == 1) return {};
  const Number weight = call.inputs[1].type->number;
  if (!is_floating(weight)) return {.weighted = true, .digits = 2, .words = 2};
  const bool rounds = !repeatable && weight == Number::f32 &&
                      graph::place_among_all(call, parts_on_cpus(call)).second == 0;
  return rounds ? Format{.weighted = true, .rounding = true} : exact_format(call, load);
}

SmallVector<Tables, 1> fill_tables(const graph::Group& group, const Format& format,
                                   const storage::Partition& parts, Folds& folds) {
  const Call& call = group.lead->call;
  SmallVector<std::size_t> bins{call.result_shape.size()};
  for (const graph::Node* twin : group.twins) bins.push_back(twin->call.result_shape.size());
  SmallVector<Tables, 1> all;
  std::size_t table_words = 0;
  for (const std::size_t count : bins) {
    all.push_back({format, round_up(count * format.words + 1, fixed.table_alignment)});
    table_words += all.back().table_words;
  }

  const graph::KernelSpec spec{.call = &call,
                               .load = &group.load,
                               .defines = format.defines(),
                               .twins = {group.twins.data(), group.twins.size()}};
  Launches launches;
  SmallVector<Range> places;
  for (Range own; const Part& part : parts) {
    own = {own.end, own.end + plan(launches, part, spec, format, table_words)};
    places.push_back(own);
  }
  for (Tables& tables : all) {
    tables.count = places.empty() ? 0 : places.back().end;
    tables.value = Value::make(detail::type_of<std::uint32_t>(), tables.count * tables.table_words);
  }
  for (std::size_t p = 0; p < places.size(); ++p) {
    graph::Launch& launch = format.describe_to(launches[p]);
    for (std::size_t k = 0; k < tables_names.size(); ++k) {
      const Tables& tables = k < all.size() ? all[k] : Tables();
      const Range words = tables.words_of(places[p]);
      launch.buffer(tables_names[k], tables.value.get(), words, Access::overwrite)
          .number(table_words_names[k], tables.table_words)
          .number(bins_names[k], k < all.size() ? bins[k] : 0);
      if (k >= all.size()) continue;
      launch.of_twin(tables_names[k], k);
      if (!launch.device().wants_gpu_shapes()) continue;
      storage::Storage& storage = tables.value->storage;
      const runtime::Region region = storage.prepare(&launch.device(), words, Access::overwrite);
      runtime::clear(region);
      storage.wrote(region, words);
    }
  }
  folds.run(launches);
  return all;
}

}  // namespace ossicle::skeletons
