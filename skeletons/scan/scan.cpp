#include <ossicle/scan.hpp>

#include <bit>
#include <numeric>

#include "common/folding.hpp"
#include "common/look_back.hpp"
#include "common/scratch.hpp"
#include "common/tiling.hpp"
#include "common/totals.hpp"
#include "embedded/fold_cpu_cl.hpp"
#include "embedded/folds_cl.hpp"
#include "embedded/group_scan_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/look_back_cl.hpp"
#include "embedded/scan_common_cl.hpp"
#include "embedded/scan_cpu_cl.hpp"
#include "embedded/scan_gpu_cl.hpp"
#include "embedded/scan_single_pass_cl.hpp"
#include "embedded/scan_threads_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/tile_cl.hpp"
#include "embedded/vector_scan_cl.hpp"
#include "schedule/costs.hpp"
#include "schedule/submit.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Call;
using graph::Pipeline;
using graph::Value;
using storage::Part;
using tuning::Parameter;

constexpr graph::KernelFile cpu_kernel{
    "osc_scan",
    {&embedded::lanes_cl, &embedded::vector_scan_cl, &embedded::fold_cpu_cl, &embedded::folds_cl,
     &embedded::tile_cl, &embedded::scan_common_cl, &embedded::scan_threads_cl,
     &embedded::scan_cpu_cl},
    {"carries", "states", "totals"},
    {"has_carry", "share", "threads"}};
constexpr graph::KernelFile gpu_kernel{
    "osc_scan",
    {&embedded::shuffle_cl, &embedded::folds_cl, &embedded::tile_cl, &embedded::group_scan_cl,
     &embedded::scan_common_cl, &embedded::scan_gpu_cl},
    {"carries"},
    {"has_carry", "share"}};
constexpr graph::KernelFile single_pass_kernel{
    "osc_scan",
    {&embedded::shuffle_cl, &embedded::folds_cl, &embedded::tile_cl, &embedded::look_back_cl,
     &embedded::scan_common_cl, &embedded::scan_single_pass_cl},
    {"carries", "scratch"},
    {"has_carry"}};

struct Constants {
  /// One group alone scans this many elements sooner than two further launches would.
  std::size_t most_for_one_group = 16384;
  /// Up to so many words for each compute unit, large tiles would leave some idle.
  std::size_t small_words = 16384;
  std::size_t small_loads = 8;
  /// What a thread folds, and then finds in its own cache.
  std::size_t cached_bytes = 131072;
  std::size_t pack_bytes = 128;
  std::size_t most_pack_bytes = 448;
};
constexpr Constants fixed;

const Parameter single_pass_group{
    DeviceKind::gpu, "scan.group", "work-items in a group", 128, {64, 128, 256, 512}};
const Parameter single_pass_loads{
    DeviceKind::gpu, "scan.loads", "16-byte loads for each work-item", 32, {8, 12, 16, 24, 32}};
const Parameter portable_group{DeviceKind::gpu,
                               "scan.portable_group",
                               "work-items in a group, without look-back",
                               256,
                               {64, 128, 256, 512}};
const Parameter portable_loads{DeviceKind::gpu,
                               "scan.portable_loads",
                               "16-byte loads for each work-item, without look-back",
                               4,
                               {1, 2, 4, 8}};
const Parameter cpu_pack{DeviceKind::cpu, "scan.pack", "elements in a pack", 16, {4, 8, 16, 32}};

/// In general a scan takes three steps: fold each share of the input, scan those totals, and scan
/// each share from the total before it. One device that can look back, or has little to do, needs
/// only the last.
class ScanNode final : public graph::Node {
 public:
  ScanNode(Call&& bound, const void* start)
      : Node(std::move(bound), {.has_store_hook = true, .in_place = true}),
        type_(*call.inputs[0].type),
        start_(*call.function, start) {}

  graph::Loads loads(std::size_t /*input*/) const override {
    const bool folds_first = passes_on(call.first_device()) && call.shape.size() > cached_share();
    return needs_carries() || folds_first ? graph::Loads::again : graph::Loads::once;
  }
  std::size_t most_loaded_cost() const override {
    return looks_back(call.first_device()) ? LookBack::most_fused_cost : SIZE_MAX;
  }
  std::size_t most_stored_cost() const override { return most_loaded_cost(); }
  bool takes_folds(const graph::FoldDemands& /*demands*/) const override { return true; }

  graph::Splitting splitting() const override { return {graph::Splitting::Unit::element}; }

  void talk(const graph::Group& group) override {
    if (call.shape.size() > 0) from_ranks_ = find_carries(group.load);
  }

  void run(graph::Group& group) override {
    if (call.partition.empty()) return;
    if (call.ranks == nullptr && graph::is_streaming()) return run_in_turn(group);
    scan(group.load, group.store, start_.get(),
         call.ranks != nullptr ? from_ranks_
         : needs_carries()     ? find_carries(group.load)
                               : Carries{call.partition});
  }

 private:
  /// The running totals of the parts' shares. Without any, there is one part, and it is one share.
  struct Carries {
    storage::Partition parts;
    Shares shares = {};
    std::shared_ptr<Value> totals = nullptr;
  };

  bool needs_carries() const {
    return call.ranks != nullptr || call.partition.size() != 1 ||
           (!takes_whole_part(call.first_device()) && call.shape.size() > fixed.most_for_one_group);
  }

  Carries fold(const Pipeline& load, const storage::Partition& parts) const {
    return {parts, fold_shares(call, parts, load, call.function->common().commutative)};
  }

  Join join() const {
    return [this](const Shares& shares) {
      std::shared_ptr<Value> running = Value::make(type_, shares.count());
      scan(Pipeline::loading({shares.entries, &type_}), Pipeline::storing(running.get()), nullptr,
           {{{&call.first_device(), {0, shares.count()}}}});
      return running;
    };
  }

  Carries find_carries(const Pipeline& load) const {
    Carries found = fold(load, call.partition);
    found.totals = carry(call, found.shares, type_.size, join());
    return found;
  }

  void run_in_turn(const graph::Group& group) const {
    Carry carry(join());
    Folds folds(group.store);
    graph::in_turn(call.partition, [&](const storage::Partition& chunk) {
      Carries carries = fold(group.load, chunk);
      carries.totals = carry.next(carries.shares);
      scan(group.load, group.store, start_.get(), carries, &folds);
    });
    folds.finish();
  }

  void scan(const Pipeline& load, const Pipeline& store, const graph::Extra* start,
            const Carries& carries, Folds* folds = nullptr) const {
    const storage::Partition& parts = carries.parts;
    graph::Launches launches;
    SmallVector<LookBack> look_backs;
    SmallVector<std::shared_ptr<Value>> scratch;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const Part& part = parts[k];
      const std::size_t share = carries.totals ? carries.shares.sizes[k] : part.range.size();
      const Range own = carries.totals ? carries.shares.parts[k].range : Range{0, 1};
      graph::KernelSpec spec{
          nullptr, &call, &load, gpu_pack(type_.size), {}, start, {&store, part.range}};
      if (looks_back(*part.device)) {
        look_backs.push_back(add_single_pass(launches, part, spec));
      } else if (part.device->wants_gpu_shapes()) {
        const std::size_t group = add_portable(launches, part, spec);
        launches.back().number("share", share).grid(own.size(), group);
      } else {
        add_cpu(launches, part, spec, passes_on(*part.device) ? cached_share() : share, scratch);
      }
      // Each share needs the running total of the one before it.
      const Range wanted{std::max<std::size_t>(own.begin, 1) - 1,
                         takes_whole_part(*part.device) ? own.begin : own.end - 1};
      launches.back()
          .buffer("carries", carries.totals.get(), wanted, Access::read)
          .number("has_carry", own.begin > 0 ? 1 : 0);
    }
    folds != nullptr ? folds->run(launches) : run_with_folds(launches, store);
  }

  bool looks_back(const runtime::Device& device) const {
    return LookBack::works(device, type_, single_pass_group(device));
  }

  bool passes_on(const runtime::Device& device) const {
    return device.groups_are_threads() && call.is_pure();
  }
  bool takes_whole_part(const runtime::Device& device) const {
    return looks_back(device) || passes_on(device);
  }
  std::size_t cached_share() const {
    return round_up(divide_up(fixed.cached_bytes, type_.size), 128);
  }

  /// Whether elements can be loaded and folded while another thread overwrites them.
  bool takes_any_elements(const Pipeline& load) const {
    const auto is_harmless = [](const Call& some) {
      const graph::Module& module = some.function->common();
      return !module.checks && !module.effects.loops && !module.effects.indexes;
    };
    return is_harmless(call) && std::ranges::all_of(load.stages, [&](const Pipeline::Stage& stage) {
             return is_harmless(stage.node->call);
           });
  }

  /// It fills whole lines of the cache, if a few of them are enough for that.
  std::size_t scalar_pack(const runtime::Device& device) const {
    const std::size_t line_bytes = std::lcm(type_.size, std::size_t{64});
    const std::size_t bytes = line_bytes <= fixed.most_pack_bytes
                                  ? std::max(line_bytes, fixed.pack_bytes)
                                  : fixed.pack_bytes;
    return std::clamp<std::size_t>(std::bit_floor(bytes / type_.size), 1, cpu_pack(device));
  }

  void add_cpu(graph::Launches& launches, const Part& part, graph::KernelSpec spec,
               std::size_t share, SmallVector<std::shared_ptr<Value>>& scratch) const {
    runtime::Device& device = *part.device;
    const bool in_vectors = scans_in_vectors(call, device);
    const auto is_in_place = [&](const Pipeline::Sink& sink) {
      return spec.load->reads(*sink.value);
    };
    const bool refolds =
        takes_any_elements(*spec.load) || std::ranges::none_of(spec.store.hook->sinks, is_in_place);
    spec.file = &cpu_kernel;
    spec.pack = in_vectors ? 16 : scalar_pack(device);
    spec.defines = {{"OSC_IN_VECTORS", in_vectors ? 1U : 0U},
                    {"OSC_IS_QUICK", call.function->common().effects.floats ? 0U : 1U},
                    {"OSC_PASSES_ON", passes_on(device) ? 1U : 0U},
                    {"OSC_REFOLDS", refolds ? 1U : 0U},
                    {"OSC_ORDERED", call.function->common().commutative ? 0U : 1U}};
    graph::Launch& launch = launches.emplace_back(part, spec);
    const std::size_t shares = divide_up(part.range.size(), share);
    const std::size_t passed = passes_on(device) && shares > 1 ? shares : 0;
    const std::shared_ptr<Value> states =
        passed > 0 ? zeros(device, detail::type_of<std::uint32_t>(), passed + 1) : nullptr;
    const std::shared_ptr<Value> totals = Value::make(type_, 2 * passed);
    scratch.insert(scratch.end(), {states, totals});
    launch.buffer("states", states.get(), {0, passed + 1}, Access::update)
        .buffer("totals", totals.get(), {0, 2 * passed}, Access::overwrite)
        .number("share", share)
        .number("threads", device.info().compute_units)
        .grid(shares, 1);
  }

  /// Returns the size of a group.
  std::size_t add_portable(graph::Launches& launches, const Part& part,
                           graph::KernelSpec spec) const {
    const runtime::Device& device = *part.device;
    // Ordered folds take a tile's packs by work-item, and so only from a single row.
    const bool in_rows = spec.pack > 1 && !spec.store.hook->has_ordered_folds() &&
                         spec.load->cost() + spec.store.hook->cost() < graph::expensive_on_gpu;
    const std::size_t loads = in_rows ? gpu_loads(type_.size, 16 * portable_loads(device)) : 1;
    spec.file = &gpu_kernel;
    spec.defines = {{"OSC_LOADS", loads}};
    const std::size_t bytes = (loads > 1 ? loads + 2 : 1) * type_.size;
    return add_grouped(launches, part, spec,
                       folding_group(call, bytes, device, portable_group(device)));
  }

  LookBack add_single_pass(graph::Launches& launches, const Part& part,
                           graph::KernelSpec spec) const {
    // Every element takes at least one register, however small it is.
    const std::size_t words = divide_up(type_.size, 4);
    const std::size_t units = part.device->info().compute_units;
    const bool is_small = part.range.size() * words <= fixed.small_words * units;
    const std::size_t wanted = is_small ? fixed.small_loads : single_pass_loads(*part.device);
    const std::size_t loads = std::max<std::size_t>(wanted * 4 / (spec.pack * words), 1);
    const std::size_t group = single_pass_group(*part.device);
    // A kernel that only reads is slowed down by fetching ahead.
    const bool stores = !spec.store.hook->sinks.empty();
    spec.file = &single_pass_kernel;
    spec.defines = {small_elements(type_),
                    {"OSC_LOADS", loads},
                    {"OSC_TILES_AHEAD", stores ? units + units / 4 : 0}};
    return {launches, part, spec, {group, group * loads * spec.pack, words, false}};
  }

  const Type& type_;
  Start start_;
  Carries from_ranks_;
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

Prefixes::Prefixes(const Source& source, const Type& type, ScanOptions options)
    : Skeleton(skeletons::folding_function("Scan", source, type)), options_(options) {}

void Prefixes::run(Arguments outputs, Arguments arguments, const void* start) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    graph::Call call =
        graph::bind(function(), outputs, arguments, 1, 0, {.unlisted = start != nullptr ? 1U : 0U});
    skeletons::check_fold(call, options_.associative);
    graph::submit(graph::make_recycled<skeletons::ScanNode>(std::move(call), start), outputs);
  });
}

}  // namespace ossicle::detail
