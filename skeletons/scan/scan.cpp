#include <ossicle/scan.hpp>

#include <bit>

#include "common/folding.hpp"
#include "common/look_back.hpp"
#include "common/tiling.hpp"
#include "common/totals.hpp"
#include "embedded/folds_cl.hpp"
#include "embedded/group_scan_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/look_back_cl.hpp"
#include "embedded/scan_common_cl.hpp"
#include "embedded/scan_cpu_cl.hpp"
#include "embedded/scan_gpu_cl.hpp"
#include "embedded/scan_single_pass_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/tile_cl.hpp"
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
    {&embedded::lanes_cl, &embedded::folds_cl, &embedded::tile_cl, &embedded::scan_common_cl,
     &embedded::scan_cpu_cl},
    {"carries"},
    {"has_carry", "share"}};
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
    return needs_carries() ? graph::Loads::again : graph::Loads::once;
  }
  std::size_t most_loaded_cost() const override {
    return looks_back(call.first_device()) ? LookBack::most_fused_cost : SIZE_MAX;
  }
  std::size_t most_stored_cost() const override { return most_loaded_cost(); }
  bool takes_folds(const graph::FoldDemands& /*demands*/) const override { return true; }

  void talk(const graph::Group& group) override {
    if (call.shape.size() > 0) from_ranks_ = find_carries(group.load);
  }

  void run(graph::Group& group) override {
    if (call.partition.empty()) return;
    scan(group.load, call.partition, group.store, start_.get(),
         call.ranks != nullptr ? from_ranks_
         : needs_carries()     ? find_carries(group.load)
                               : Carries());
  }

 private:
  /// The running totals of the shares. Without any, there is one part, and it is one share.
  struct Carries {
    Shares shares;
    std::shared_ptr<Value> totals;
  };

  bool needs_carries() const {
    return call.ranks != nullptr || call.partition.size() != 1 ||
           (!looks_back(call.first_device()) && call.shape.size() > fixed.most_for_one_group);
  }

  Carries find_carries(const Pipeline& load) const {
    Carries found{fold_shares(call, load, call.function->common().commutative), nullptr};
    found.totals = carry(call, found.shares, type_.size, [&](const Shares& shares) {
      std::shared_ptr<Value> running = Value::make(type_, shares.count());
      scan(Pipeline::loading({shares.entries, &type_}),
           {{&call.first_device(), {0, shares.count()}}}, Pipeline::storing(running.get()), nullptr,
           {});
      return running;
    });
    return found;
  }

  void scan(const Pipeline& load, const storage::Partition& parts, const Pipeline& store,
            const graph::Extra* start, const Carries& carries) const {
    graph::Launches launches;
    SmallVector<LookBack> look_backs;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const Part& part = parts[k];
      const std::size_t share = carries.totals ? carries.shares.sizes[k] : part.range.size();
      const Range own = carries.totals ? carries.shares.parts[k].range : Range{0, 1};
      graph::KernelSpec spec{
          nullptr, &call, &load, gpu_pack(type_.size), {}, start, {&store, part.range}};
      if (looks_back(*part.device)) {
        look_backs.push_back(add_single_pass(launches, part, spec));
      } else if (part.device->wants_gpu_shapes()) {
        spec.file = &gpu_kernel;
        const std::size_t group = add_grouped(
            launches, part, spec,
            folding_group(call, type_.size, *part.device, portable_group(*part.device)));
        launches.back().number("share", share).grid(own.size(), group);
      } else {
        spec.file = &cpu_kernel;
        spec.pack =
            std::clamp<std::size_t>(std::bit_floor(128 / type_.size), 1, cpu_pack(*part.device));
        launches.emplace_back(part, spec).number("share", share).grid(own.size(), 1);
      }
      // Each share needs the running total of the one before it.
      const Range wanted{std::max<std::size_t>(own.begin, 1) - 1,
                         looks_back(*part.device) ? own.begin : own.end - 1};
      launches.back()
          .buffer("carries", carries.totals.get(), wanted, Access::read)
          .number("has_carry", own.begin > 0 ? 1 : 0);
    }
    run_with_folds(launches, store);
  }

  bool looks_back(const runtime::Device& device) const {
    return LookBack::works(device, type_, single_pass_group(device));
  }

  LookBack add_single_pass(graph::Launches& launches, const Part& part,
                           graph::KernelSpec spec) const {
    // Every element takes at least one register, however small it is.
    const std::size_t words = divide_up(type_.size, 4);
    const std::size_t loads =
        std::max<std::size_t>(single_pass_loads(*part.device) * 4 / (spec.pack * words), 1);
    const std::size_t group = single_pass_group(*part.device);
    spec.file = &single_pass_kernel;
    spec.defines = {small_elements(type_), {"OSC_LOADS", loads}};
    return {launches, part, spec, {group, group * loads * spec.pack, words}};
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
