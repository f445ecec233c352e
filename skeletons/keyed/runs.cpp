#include "keyed/runs.hpp"

#include <bit>
#include <cstring>

#include "common/folding.hpp"
#include "common/tiling.hpp"
#include "embedded/fold_cpu_cl.hpp"
#include "embedded/group_reduce_cl.hpp"
#include "embedded/group_scan_cl.hpp"
#include "embedded/heads_cpu_cl.hpp"
#include "embedded/keyed_common_cl.hpp"
#include "embedded/keyed_cpu_cl.hpp"
#include "embedded/keyed_gpu_cl.hpp"
#include "embedded/keyed_join_cl.hpp"
#include "embedded/keyed_tile_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/summarise_cpu_cl.hpp"
#include "embedded/summarise_gpu_cl.hpp"
#include "embedded/tile_cl.hpp"
#include "ranks/exchange.hpp"
#include "support/text.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::KernelFile;
using graph::KernelSpec;
using graph::Launches;
using storage::Part;
using tuning::Parameter;

using Texts = decltype(KernelFile::texts);

constexpr KernelFile summary_kernel(Texts texts) {
  return {"osc_summarise_shares", texts, {"summaries"}, {"share", "counts_all"}};
}
constexpr KernelFile gpu_summary_kernel =
    summary_kernel({&embedded::keyed_common_cl, &embedded::shuffle_cl, &embedded::group_reduce_cl,
                    &embedded::tile_cl, &embedded::keyed_tile_cl, &embedded::summarise_gpu_cl});
constexpr KernelFile cpu_summary_kernel =
    summary_kernel({&embedded::keyed_common_cl, &embedded::lanes_cl, &embedded::fold_cpu_cl,
                    &embedded::heads_cpu_cl, &embedded::summarise_cpu_cl});

constexpr KernelFile join_kernel{
    "osc_join_shares",
    {&embedded::keyed_common_cl, &embedded::group_scan_cl, &embedded::keyed_join_cl},
    {"summaries"}};

constexpr Texts gpu_texts{&embedded::keyed_common_cl, &embedded::group_scan_cl, &embedded::tile_cl,
                          &embedded::keyed_tile_cl, &embedded::keyed_gpu_cl};
constexpr Texts cpu_texts{&embedded::keyed_common_cl, &embedded::lanes_cl, &embedded::fold_cpu_cl,
                          &embedded::heads_cpu_cl, &embedded::keyed_cpu_cl};

constexpr KernelFile reducing_kernel(Texts texts) {
  return {"osc_by_key",
          texts,
          {"summaries", "keys", "totals"},
          {"share", "first_key", "first_total", "ends_input"}};
}
constexpr KernelFile gpu_reducing_kernel = reducing_kernel(gpu_texts);
constexpr KernelFile cpu_reducing_kernel = reducing_kernel(cpu_texts);
constexpr KernelFile gpu_scanning_kernel{
    "osc_by_key", gpu_texts, {"summaries", "result"}, {"share"}};
constexpr KernelFile cpu_scanning_kernel{
    "osc_by_key", cpu_texts, {"summaries", "result"}, {"share"}};

struct Constants {
  std::size_t gpu_local_bytes = 40960;
  /// Fewer and longer shares leave the one group of the join less to do.
  std::size_t gpu_least_tiles = 4;
  std::size_t gpu_join_group = 1024;
  std::size_t cpu_least_chunk = 16384;
  std::size_t scratch_bytes = std::size_t{1} << 20;
};
constexpr Constants fixed;

const Parameter gpu_group{
    DeviceKind::gpu, "keyed.group", "work-items in a group", 256, {64, 128, 256, 512}};
const Parameter gpu_bytes_per_item{DeviceKind::gpu,
                                   "keyed.item_bytes",
                                   "bytes of keys or values for each work-item",
                                   32,
                                   {16, 32, 64}};
const Parameter gpu_groups_per_unit{
    DeviceKind::gpu, "keyed.groups", "groups for each compute unit", 48, {12, 24, 48, 96}};
const Parameter cpu_chunks_per_core{
    DeviceKind::cpu, "keyed.chunks", "chunks for each core", 16, {4, 16, 64}};

// Places within a share are 32-bit.
constexpr std::size_t largest_share = std::size_t{1} << 30;

/// Room for an `osc_summary`: its counts, two keys and two elements.
std::size_t summary_bytes(const Type& key, const Type& element) {
  const std::size_t alignment = std::max({sizeof(std::uint64_t), key.alignment, element.alignment});
  return round_up(24, alignment) + round_up(2 * key.size, alignment) +
         round_up(2 * element.size, alignment);
}

/// Room for an `osc_scanned`: an element and a count.
std::size_t scanned_bytes(const Type& element) {
  const std::size_t alignment = std::max(sizeof(std::uint64_t), element.alignment);
  return round_up(element.size, alignment) + alignment;
}

/// The largest power of two of work-items, up to `most`, with this much local memory each.
std::size_t fitting_group(const runtime::Device& device, std::size_t bytes, std::size_t most) {
  const std::size_t room = std::min(fixed.gpu_local_bytes, device.info().local_memory);
  return std::clamp<std::size_t>(std::bit_floor(room / bytes), 1, most);
}

}  // namespace

Runs::Runs(const graph::Call& call, const graph::Pipeline& load, const std::string* key_comparison,
           bool commutative, bool counted)
    : call_(call),
      key_(*call.inputs[0].type),
      element_(*call.inputs[1].type),
      load_(load),
      key_comparison_(key_comparison),
      commutative_(commutative),
      summary_bytes_(summary_bytes(key_, element_)) {
  summarise(counted);
  carry(call, shares_, summary_bytes_, std::bind_front(&Runs::join, this));
}

KernelSpec Runs::spec(const KernelFile& file, const graph::Extra* start) const {
  return {.file = &file,
          .call = &call_,
          .load = &load_,
          .defines = {{"OSC_SUMMARY_BYTES", summary_bytes_}},
          .start = start,
          .glue = key_comparison_};
}

std::pair<std::size_t, std::size_t> Runs::add(Launches& launches, const Part& part, KernelSpec spec,
                                              const KernelFile& cpu_file) const {
  if (!part.device->wants_gpu_shapes() && call_.work_group_size == 0) {
    spec.file = &cpu_file;
    spec.pack = cpu_folding_pack(element_.size, commutative_);
    spec.defines.push_back({"OSC_ORDERED", commutative_ ? 0U : 1U});
    launches.emplace_back(part, spec);
    return {1, fixed.cpu_least_chunk};
  }

  const std::size_t widest = std::max(key_.size, element_.size);
  std::size_t loads = gpu_loads(widest, gpu_bytes_per_item(*part.device));
  spec.pack = gpu_pack(widest);
  // A tile of keys and totals, with its gaps, and a place in the group's scan.
  const auto bytes_per_item = [&] {
    return divide_up(loads * spec.pack * (key_.size + element_.size) * 33, 32) +
           scanned_bytes(element_);
  };
  const DeviceInfo& info = part.device->info();
  const auto fits = [&] {
    return std::max<std::size_t>(call_.work_group_size, 1) * bytes_per_item() <= info.local_memory;
  };
  if (!fits()) loads = spec.pack = 1;
  if (!fits()) {
    graph::refuse(*call_.function,
                  text("a work-group needs ", bytes_per_item(), " bytes for each work-item, but ",
                       info.name, " has ", info.local_memory, " bytes of local memory"));
  }
  spec.defines.push_back({"OSC_LOADS", loads});
  spec.defines.push_back(small_elements(element_));
  const std::size_t group = add_grouped(
      launches, part, spec, fitting_group(*part.device, bytes_per_item(), gpu_group(*part.device)));
  return {group, group * loads * spec.pack * fixed.gpu_least_tiles};
}

void Runs::summarise(bool counted) {
  Launches launches;
  for (const Part& part : call_.partition) {
    const auto [group, step] =
        add(launches, part, spec(gpu_summary_kernel, nullptr), cpu_summary_kernel);
    const std::size_t per_unit = part.device->wants_gpu_shapes()
                                     ? gpu_groups_per_unit(*part.device)
                                     : cpu_chunks_per_core(*part.device);
    const std::size_t groups = std::clamp<std::size_t>(
        fixed.scratch_bytes / summary_bytes_, 1, part.device->info().compute_units * per_unit);
    const std::size_t share =
        round_up(std::min(divide_up(part.range.size(), groups), largest_share), step);
    launches.back().grid(
        shares_.add(part.device, divide_up(part.range.size(), share), share).size(), group);
  }
  shares_.entries =
      std::make_shared<graph::Value>(storage::Storage(summary_bytes_, shares_.count() + 1));
  for (std::size_t k = 0; k < launches.size(); ++k) {
    const Range written = shares_.parts[k].range;
    launches[k]
        .buffer("summaries", shares_.entries.get(), written, Access::overwrite,
                {written.begin, written.end + 1})
        .number("share", shares_.sizes[k])
        .number("counts_all", counted ? 1 : 0);
  }
  launches.run();
}

std::shared_ptr<graph::Value> Runs::join(const Shares& shares) const {
  const Part all{call_.partition[0].device, {0, shares.count()}};
  KernelSpec joining = spec(join_kernel, nullptr);
  joining.load = nullptr;
  joining.defines.push_back({"OSC_JOINING", 1});
  const std::size_t most = all.device->wants_gpu_shapes() ? fixed.gpu_join_group : 1;
  Launches launches;
  const std::size_t group = add_grouped(launches, all, joining,
                                        fitting_group(*all.device, scanned_bytes(element_), most));
  launches.back()
      .buffer("summaries", shares.entries.get(), {0, all.range.end + 1}, Access::update)
      .grid(1, group);
  launches.run();
  return shares.entries;
}

std::size_t Runs::runs_before(std::size_t summary) const {
  if (summary == 0) return 0;
  std::vector<std::byte> bytes(summary_bytes_);
  shares_.entries->get(summary, bytes.data());
  std::uint64_t runs = 0;
  std::memcpy(&runs, bytes.data(), sizeof runs);
  return runs;
}

graph::Launch& Runs::add_writer(Launches& launches, std::size_t part, bool reduces,
                                const graph::Extra* start) const {
  KernelSpec writing = spec(reduces ? gpu_reducing_kernel : gpu_scanning_kernel, start);
  writing.defines.push_back({"OSC_RUNS", reduces ? 1U : 0U});
  const std::size_t group = add(launches, call_.partition[part], writing,
                                reduces ? cpu_reducing_kernel : cpu_scanning_kernel)
                                .first;
  const Range own = shares_.parts[part].range;
  return launches.back()
      .grid(own.size(), group)
      .buffer("summaries", shares_.entries.get(), {own.begin, own.end + 1}, Access::read)
      .number("share", shares_.sizes[part]);
}

Runs::Reduced Runs::reduce(const graph::Extra* start) {
  SmallVector<std::size_t> bounds{
      shares_.parts.empty() ? 0 : runs_before(shares_.parts[0].range.begin)};
  for (const Part& shares : shares_.parts) bounds.push_back(runs_before(shares.range.end));
  // The parts from `first` up to `end` write the keys of the runs that begin in them, and the
  // totals of the runs before those.
  const auto begun = [&](std::size_t first, std::size_t end) {
    return Range{bounds[first], bounds[end]};
  };
  const auto ends_input = [&](std::size_t end) {
    return call_.partition[end - 1].range.end == call_.shape.size();
  };
  const auto ended = [&](std::size_t first, std::size_t end) {
    if (first == end) return Range();
    return Range{std::max<std::size_t>(bounds[first], 1) - 1,
                 bounds[end] - (ends_input(end) ? 0 : 1)};
  };

  const std::size_t parts = shares_.parts.size();
  const graph::Shape shape{.columns = graph::place_among_all(call_, begun(0, parts).size()).second};
  const auto keys = graph::Value::make(key_, shape.size(), begun(0, parts));
  const auto totals = graph::Value::make(element_, shape.size(), ended(0, parts));
  Launches launches;
  for (std::size_t k = 0; k < parts; ++k) {
    add_writer(launches, k, true, start)
        .buffer("keys", keys.get(), begun(k, k + 1), Access::overwrite)
        .number("first_key", bounds[k])
        .buffer("totals", totals.get(), ended(k, k + 1), Access::overwrite)
        .number("first_total", ended(k, k + 1).begin)
        .number("ends_input", ends_input(k + 1) ? 1 : 0);
  }
  launches.run();
  return {graph::deal_out(call_, keys, key_, shape, begun(0, parts)),
          graph::deal_out(call_, totals, element_, shape, ended(0, parts)), shape.size()};
}

void Runs::scan(graph::Value& result, const graph::Extra* start) {
  Launches launches;
  for (std::size_t k = 0; k < shares_.parts.size(); ++k) {
    add_writer(launches, k, false, start)
        .buffer("result", &result, call_.partition[k].range, Access::overwrite);
  }
  launches.run();
}

}  // namespace ossicle::skeletons
