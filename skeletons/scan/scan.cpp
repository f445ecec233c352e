#include <ossicle/scan.hpp>

#include <bit>

#include "common/scratch.hpp"
#include "common/tiling.hpp"
#include "embedded/group_scan_cl.hpp"
#include "embedded/look_back_cl.hpp"
#include "embedded/scan_common_cl.hpp"
#include "embedded/scan_cpu_cl.hpp"
#include "embedded/scan_gpu_cl.hpp"
#include "embedded/scan_single_pass_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "graph/exchange.hpp"
#include "graph/execute.hpp"
#include "reduce/totals.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Call;
using graph::Launch;
using graph::Pipeline;
using graph::Value;
using storage::Part;
using tuning::Parameter;

constexpr graph::KernelFile cpu_kernel{"osc_scan",
                                       {&embedded::scan_common_cl, &embedded::scan_cpu_cl}};
constexpr graph::KernelFile gpu_kernel{
    "osc_scan", {&embedded::group_scan_cl, &embedded::scan_common_cl, &embedded::scan_gpu_cl}};
constexpr graph::KernelFile single_pass_kernel{
    "osc_scan",
    {&embedded::shuffle_cl, &embedded::look_back_cl, &embedded::scan_common_cl,
     &embedded::scan_single_pass_cl}};

struct Constants {
  std::size_t largest_single_pass_element = 16;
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
class Scanner {
 public:
  Scanner(const Call& call, const Type& type) : call_(call), type_(type) {}

  void scan(const Pipeline& pipeline, const storage::Partition& parts, Value& result,
            const graph::Extra* start) {
    const Folding folding{.commutative = call_.function->common().commutative, .contiguous = true};
    Totals totals;
    std::shared_ptr<Value> carries;
    runtime::Device& first = call_.first_device();
    const bool may_fold = call_.devices->size() > 1 || !looks_back(first);
    if (parts.empty()) {
      graph::element_from_each(call_, nullptr, 0, type_.size);
    } else if (call_.ranks != nullptr || parts.size() > 1 ||
               (!looks_back(first) && parts[0].range.size() > fixed.most_for_one_group)) {
      totals = fold_pass(call_, type_, pipeline, parts, folding);
      carries = running(totals);
      if (call_.ranks != nullptr && follow_earlier_ranks(totals, *carries))
        carries = running(totals);
    } else if (may_fold) {
      build_fold_pass(call_, type_, pipeline, parts, folding);
      const std::shared_ptr<Value> none = Value::make(type_, 1);
      plan(Pipeline(call_, {none, &type_}), parts, *none, nullptr);
    }
    plan(pipeline, parts, result, start, totals, carries.get()).launches.run();
  }

 private:
  struct Plan {
    graph::Launches launches;
    SmallVector<std::shared_ptr<Value>> scratch;
  };

  std::shared_ptr<Value> running(const Totals& totals) {
    const Part all{&call_.first_device(), {0, totals.parts.back().range.end}};
    std::shared_ptr<Value> carries = Value::make(type_, all.range.size());
    plan(Pipeline(call_, {totals.value, &type_}), {all}, *carries, nullptr).launches.run();
    return carries;
  }

  /// Puts one total for each earlier rank before the shares' totals, if there is such a rank.
  bool follow_earlier_ranks(Totals& totals, Value& carries) const {
    const std::size_t count = totals.parts.back().range.end;
    const graph::Entries ranks = graph::element_from_each(call_, &carries, count - 1, type_.size);
    if (ranks.earlier == 0) return false;
    totals.value = ranks.before(call_.first_device(), *totals.value, {0, count});
    for (Part& part : totals.parts) part.range = part.range.moved(0, ranks.earlier);
    return true;
  }

  /// The last step. Without `carries`, there is one part, and it is one share.
  Plan plan(const Pipeline& pipeline, const storage::Partition& parts, Value& result,
            const graph::Extra* start, const Totals& totals = {}, Value* carries = nullptr) {
    Plan planned;
    graph::Launches& launches = planned.launches;
    auto& scratch = planned.scratch;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const Part& part = parts[k];
      const std::size_t share = carries ? totals.shares[k] : part.range.size();
      // Each share needs the running total of the one before it.
      const Range own = carries ? totals.parts[k].range : Range{0, 1};
      const Range wanted{std::max<std::size_t>(own.begin, 1) - 1,
                         looks_back(*part.device) ? own.begin : own.end - 1};
      const auto bind = [&](Launch& launch) -> Launch& {
        return launch.buffer(&result, part.range, Access::overwrite)
            .buffer(carries, wanted, Access::read)
            .number(own.begin > 0 ? 1 : 0);
      };
      graph::KernelSpec spec{nullptr, &call_, &pipeline, gpu_pack(type_.size), {}, start};

      if (looks_back(*part.device)) {
        const std::size_t tiles = add_single_pass(launches, part, spec);
        scratch.push_back(zeros(*part.device, detail::type_of<std::uint64_t>(),
                                1 + tiles * divide_up(type_.size, 4)));
        bind(launches.back())
            .buffer(scratch.back().get(), {0, scratch.back()->storage.capacity()}, Access::update);
      } else if (part.device->wants_gpu_shapes()) {
        spec.file = &gpu_kernel;
        const std::size_t group =
            add_grouped(launches, part, spec,
                        folding_group(call_, type_, *part.device, portable_group(*part.device)));
        bind(launches.back()).number(share).grid(own.size(), group);
      } else {
        spec.file = &cpu_kernel;
        spec.pack =
            std::clamp<std::size_t>(std::bit_floor(128 / type_.size), 1, cpu_pack(*part.device));
        bind(launches.emplace_back(part, spec))
            .number(share)
            .number(graph::should_stream(pipeline, result, part.range) ? 1 : 0)
            .grid(own.size(), 1);
      }
    }
    return planned;
  }

  bool looks_back(const runtime::Device& device) const {
    return device.wants_gpu_shapes() && device.traits().inline_ptx &&
           type_.size <= fixed.largest_single_pass_element &&
           device.info().max_work_group_size >= single_pass_group(device);
  }

  /// Returns the number of tiles.
  std::size_t add_single_pass(graph::Launches& launches, const Part& part,
                              graph::KernelSpec spec) const {
    // Every element takes at least one register, however small it is.
    const std::size_t words = spec.pack * divide_up(type_.size, 4);
    const std::size_t loads = std::max<std::size_t>(single_pass_loads(*part.device) * 4 / words, 1);
    const std::size_t group = single_pass_group(*part.device);
    spec.file = &single_pass_kernel;
    spec.defines = {small_elements(type_), {"OSC_LOADS", loads}, {"OSC_GROUP", group}};
    const std::size_t tiles = divide_up(part.range.size(), group * loads * spec.pack);
    launches.emplace_back(part, spec).grid(tiles, group);
    return tiles;
  }

  const Call& call_;
  const Type& type_;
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
    const Type& type = *arguments[0].type;
    graph::Execution execution(call, outputs);
    if (call.shape.size() > 0) {
      const graph::Pipeline pipeline(call, call.inputs[0]);
      skeletons::Scanner(call, type)
          .scan(pipeline, call.partition, *execution.results()[0],
                skeletons::Start(*function(), start).get());
      pipeline.commit();
    }
    execution.end();
  });
}

}  // namespace ossicle::detail
