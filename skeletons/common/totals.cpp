#include "common/totals.hpp"

#include <cstring>

#include "common/folding.hpp"
#include "common/tiling.hpp"
#include "common/turning.hpp"
#include "embedded/folds_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/reduce_cpu_cl.hpp"
#include "embedded/reduce_gpu_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "schedule/costs.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::KernelFile;
using graph::Launch;
using graph::Launches;
using graph::Pipeline;
using graph::Value;
using storage::Part;
using tuning::Parameter;

constexpr KernelFile gpu_kernel{
    "osc_reduce",
    {&embedded::shuffle_cl, &embedded::lanes_cl, &embedded::folds_cl, &embedded::reduce_gpu_cl},
    {},
    {"share"}};
constexpr KernelFile cpu_kernel{
    "osc_reduce",
    {&embedded::lanes_cl, &embedded::folds_cl, &embedded::reduce_cpu_cl},
    {},
    {"share"}};

struct Constants {
  std::size_t cpu_least_chunk = 32768;
  std::size_t cpu_largest_simple = 64;
  /// A whole vector of each number in an element, and the pack that folds.cl halves in order.
  std::size_t cpu_least_simple_pack = 16;
  std::size_t cpu_halved_pack = 256;
  /// A pass leaves no more totals than fit these bytes. Up to 16 bytes each, that does not cut a
  /// large GPU's last wave of groups short.
  std::size_t scratch_bytes = 65536;
  /// One group folds this many totals sooner than a further launch would.
  std::size_t most_for_one_group = 8192;
  /// What the totals of many chunks may take.
  std::size_t share_of_buffer = 16;
};
constexpr Constants fixed;

const Parameter gpu_totals_group{
    DeviceKind::gpu, "reduce.group", "work-items in a group", 256, {128, 256, 512, 1024}};
const Parameter gpu_bytes_per_item{DeviceKind::gpu,
                                   "reduce.item_bytes",
                                   "bytes that a work-item loads at once",
                                   64,
                                   {32, 64, 128}};
// The usual number fills whole waves, whether a unit has room for 4, 6 or 8 groups.
const Parameter gpu_groups_per_unit{
    DeviceKind::gpu, "reduce.groups", "groups for each compute unit", 24, {4, 8, 16, 24, 32, 64}};
const Parameter cpu_totals_pack_bytes{
    DeviceKind::cpu, "reduce.pack_bytes", "bytes in a pack", 128, {64, 128, 256}};
const Parameter cpu_totals_chunks_per_core{
    DeviceKind::cpu, "reduce.chunks", "chunks for each core", 16, {4, 16, 64}};

/// Whether the group that ends last can fold the totals of all.
bool last_joins(const runtime::Device& device, const Pipeline& hook) {
  return device.wants_gpu_shapes()
             ? device.traits().inline_ptx
             : device.groups_are_threads() && hook.folds[0].call->work_group_size == 0;
}

/// Whether a loop over a CPU's pack can become vector code.
bool is_simple(const Pipeline::Fold& fold) {
  const graph::Module& module = fold.call->function->common();
  return fold.type->size <= fixed.cpu_largest_simple && fold.call->is_pure() && !module.checks &&
         !module.effects.loops;
}

/// One pass of a kernel that only feeds folds. Its shape depends on their types and the size alone,
/// never on what is fused in: it sets the order of the operands, and with it the rounding.
struct FoldPass {
  const Pipeline& hook;
  /// It folds the totals of an earlier pass.
  bool is_later = false;
  /// Each total must be that of a contiguous share, even for commutative functions.
  bool is_contiguous = false;
  bool is_untuned = false;

  /// Adds a launch, and returns the elements that each of its groups takes.
  std::size_t add(Launches& launches, const Part& part) const {
    const bool in_groups = part.device->wants_gpu_shapes() || call().work_group_size != 0;
    const std::size_t share = in_groups ? add_gpu(launches, part) : add_cpu(launches, part);
    launches.back().number("share", share);
    return share;
  }

  const graph::Call& call() const { return *hook.folds[0].call; }
  auto sizes() const {
    return std::ranges::minmax(hook.folds, {},
                               [](const Pipeline::Fold& f) { return f.type->size; });
  }

  std::size_t value(const Parameter& parameter, const Part& part) const {
    return is_untuned ? parameter.shipped(*part.device) : parameter(*part.device);
  }

  std::size_t most_groups(const Part& part) const {
    if (is_later && part.range.size() <= fixed.most_for_one_group) return 1;
    return std::max<std::size_t>(fixed.scratch_bytes / sizes().max.type->size, 1);
  }

  std::size_t add_gpu(Launches& launches, const Part& part) const {
    const std::size_t size = sizes().min.type->size;
    const std::size_t pack = gpu_pack(size);
    const std::size_t loads = gpu_loads(size, value(gpu_bytes_per_item, part));
    const bool strides = !hook.has_ordered_folds() && !is_contiguous;
    const bool is_expensive = hook.cost() >= graph::expensive_on_gpu || hook.has_loops();
    const graph::KernelSpec spec{&gpu_kernel,
                                 &call(),
                                 &hook,
                                 pack,
                                 {{"OSC_LOADS", loads},
                                  {"OSC_CONTIGUOUS", strides ? 0U : 1U},
                                  {"OSC_EXPENSIVE", is_expensive ? 1U : 0U},
                                  {"OSC_IN_GROUPS", 1}}};
    const std::size_t bytes = call().work_group_size % 32 == 0
                                  ? local_bytes_of_folds(hook, *part.device)
                                  : graph::demands_of(hook).bytes;
    const std::size_t group =
        add_grouped(launches, part, spec,
                    folding_group(call(), std::max<std::size_t>(bytes, 1), *part.device,
                                  value(gpu_totals_group, part)));

    const std::size_t tile = group * loads * pack;
    const std::size_t tiles = divide_up(part.range.size(), tile);
    // Each group ends by joining all of its totals.
    const std::size_t busy = part.device->info().compute_units * value(gpu_groups_per_unit, part) /
                             (hook.folds.size() > 2 ? 2 : 1);
    const std::size_t groups = std::min({tiles, most_groups(part), busy});
    const std::size_t tiles_per_group = divide_up(tiles, groups);
    launches.back().grid(strides ? groups : divide_up(tiles, tiles_per_group), group);
    return tiles_per_group * tile;
  }

  std::size_t add_cpu(Launches& launches, const Part& part) const {
    std::size_t pack = cpu_folding_pack(sizes().max.type->size, !hook.has_ordered_folds(),
                                        value(cpu_totals_pack_bytes, part));
    if (std::ranges::all_of(hook.folds, is_simple)) {
      pack = hook.has_ordered_folds() ? fixed.cpu_halved_pack
                                      : std::max(pack, fixed.cpu_least_simple_pack);
    }
    const std::size_t least =
        std::max(fixed.cpu_least_chunk, divide_up(part.range.size(), most_groups(part)));
    const std::size_t chunk = cpu_chunk(part, pack, least, value(cpu_totals_chunks_per_core, part));
    launches.emplace_back(part, graph::KernelSpec{&cpu_kernel, &call(), &hook, pack})
        .grid(divide_up(part.range.size(), chunk), 1);
    return chunk;
  }

  void run(const storage::Partition& parts) const {
    Launches launches;
    for (const Part& part : parts) add(launches, part);
    run_with_folds(launches, hook);
  }
};

void end_without_elements(const Pipeline::Fold& fold) {
  const auto only_element = [](Value& value) { return value.on_host({0, 1}, Access::overwrite); };
  if (fold.how.found != nullptr)
    std::memset(only_element(*fold.how.found), 0, sizeof(std::uint32_t));
  const graph::Extra* start = fold.how.start;
  if (start == nullptr) return;
  std::memcpy(only_element(*fold.total),
              start->value ? start->value->on_host({0, 1}, Access::read) : start->bytes.data(),
              fold.type->size);
}

using Partials = Folds::Partials;

std::size_t groups_of(const Launches& launches) {
  std::size_t count = 0;
  for (const Launch& launch : launches) count += launch.groups();
  return count;
}

Partials room_for_partials(const Pipeline& hook, std::size_t count, Groups groups) {
  Partials partials;
  for (const Pipeline::Fold& fold : hook.folds)
    partials.totals.push_back(Value::make(*fold.type, count));
  if (groups == Groups::some_idle || std::ranges::any_of(hook.folds, &Pipeline::Fold::is_guarded)) {
    partials.flags = Value::make(detail::type_of<std::uint32_t>(), count);
  }
  return partials;
}

/// Entries that follow each other on one device make one part, while that surely fits.
void add_entries(storage::Partition& parts, runtime::Device& device, std::size_t count,
                 const Pipeline& hook) {
  const std::size_t first = parts.empty() ? 0 : parts.back().range.end;
  const std::size_t most =
      graph::chunking() == graph::Chunking::none
          ? SIZE_MAX
          : std::max<std::size_t>(device.info().max_allocation / fixed.share_of_buffer /
                                      graph::demands_of(hook).bytes,
                                  2);
  if (parts.empty() || parts.back().device != &device || parts.back().range.size() + count > most) {
    parts.push_back({&device, {first, first}});
  }
  parts.back().range.end += count;
}

void run_into(Partials& partials, Launches& launches, const Pipeline& hook, bool finishes,
              Value* bundle) {
  for (const Launch& launch : launches)
    add_entries(partials.parts, launch.device(), launch.groups(), hook);
  const Part* part = partials.parts.data();
  for (Range own; Launch & launch : launches) {
    own = {own.end, own.end + launch.groups()};
    if (part->range.end < own.end) ++part;
    launch.folds({{partials.totals.data(), partials.totals.size()},
                  own,
                  part->range,
                  partials.flags.get(),
                  finishes,
                  bundle});
  }
  launches.run();
}

/// First one total for each part, and then one in all.
void fold_partials(const Partials& partials, const Pipeline& hook) {
  const std::size_t count = partials.parts.back().range.end;
  Pipeline next({.columns = count});
  for (std::size_t k = 0; k < partials.totals.size(); ++k) {
    Pipeline::Fold& fold = next.folds.emplace_back(hook.folds[k]);
    fold.from = next.add_leaf({partials.totals[k].get(), fold.type});
    if (partials.flags)
      fold.flags = next.add_leaf({partials.flags.get(), &detail::type_of<std::uint32_t>()}).index;
  }
  const storage::Partition all{{partials.parts[0].device, {0, count}}};
  FoldPass{.hook = next, .is_later = true}.run(count == partials.parts.size() ? all
                                                                              : partials.parts);
}

}  // namespace

void run_with_folds(Launches& launches, const Pipeline& hook, Groups groups) {
  if (hook.folds.empty()) return launches.run();
  if (launches.empty()) return void(std::ranges::for_each(hook.folds, end_without_elements));

  const std::size_t count = groups_of(launches);
  const bool finishes =
      launches.size() == 1 &&
      (count == 1 || (last_joins(launches[0].device(), hook) && count <= fixed.most_for_one_group));
  Partials partials = count > 1 ? room_for_partials(hook, count, groups) : Partials();
  const std::shared_ptr<Value> bundle = Value::make(
      detail::type_of<std::uint8_t>(),
      finishes && hook.folds.size() > 1 ? hook.folds.size() * graph::Bundle::stride : 0);
  run_into(partials, launches, hook, finishes, bundle.get());
  for (std::size_t k = 0; bundle && k < hook.folds.size(); ++k) {
    Value& total = *hook.folds[k].total;
    total.bundle = {bundle, k, total.storage.writes()};
  }
  if (!finishes) fold_partials(partials, hook);
}

void Folds::run(Launches& launches, Groups groups) {
  if (hook_.folds.empty() || !graph::is_streaming()) return run_with_folds(launches, hook_, groups);
  if (launches.empty()) return;
  run_into(turns_.emplace_back(room_for_partials(hook_, groups_of(launches), groups)), launches,
           hook_, false, nullptr);
}

void Folds::finish() {
  if (hook_.folds.empty() || !graph::is_streaming()) return;
  if (turns_.empty()) return void(std::ranges::for_each(hook_.folds, end_without_elements));
  std::size_t count = 0;
  for (const Partials& turn : turns_) count += turn.parts.back().range.end;
  Partials all =
      room_for_partials(hook_, count, turns_[0].flags ? Groups::some_idle : Groups::all_busy);
  for (std::size_t first = 0; const Partials& turn : turns_) {
    const Range own{0, turn.parts.back().range.end};
    const auto append = [&](Value& to, Value& from) {
      from.storage.move_to_host();
      to.storage.copy(from.storage, own, first);
    };
    for (std::size_t k = 0; k < all.totals.size(); ++k) append(*all.totals[k], *turn.totals[k]);
    if (all.flags) append(*all.flags, *turn.flags);
    add_entries(all.parts, *turns_[0].parts[0].device, own.size(), hook_);
    first += own.size();
  }
  fold_partials(all, hook_);
}

void run_folds(const Pipeline& hook, const storage::Partition& parts) {
  const auto finish = [](graph::Launches& launches, const Pipeline& last) {
    run_with_folds(launches, last);
  };
  if (!run_turning(*hook.folds[0].call, hook, parts, finish)) FoldPass{hook}.run(parts);
}

void fold_on_every_rank(const Pipeline& hook, const Part& all) {
  FoldPass{.hook = hook, .is_later = true, .is_untuned = true}.run({all});
}

Shares fold_shares(const graph::Call& call, const storage::Partition& parts, const Pipeline& load,
                   bool commutative) {
  Pipeline hook = load.only_results();
  const Type& type = *hook.results[0].type;
  hook.folds.push_back({hook.results[0].from, &call, &type, {commutative}, nullptr});
  hook.results.clear();
  Launches launches;
  Shares shares;
  for (const Part& part : parts) {
    const std::size_t size = FoldPass{.hook = hook, .is_contiguous = true}.add(launches, part);
    shares.add(part.device, launches.back().groups(), size);
  }
  shares.entries = Value::make(type, shares.count());
  for (std::size_t k = 0; k < launches.size(); ++k) {
    launches[k].folds({{&shares.entries, 1}, shares.parts[k].range});
  }
  launches.run();
  return shares;
}

}  // namespace ossicle::skeletons
