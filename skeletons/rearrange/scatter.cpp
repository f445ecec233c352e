// Each device writes its own part of the target, and looks at all indices for it.

#include <ossicle/rearrange.hpp>

#include "common/own_calls.hpp"
#include "common/scratch.hpp"
#include "common/tiling.hpp"
#include "embedded/scatter_cpu_cl.hpp"
#include "embedded/scatter_gpu_cl.hpp"
#include "rearrange/rearrange.hpp"
#include "schedule/compute.hpp"
#include "schedule/spread.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Launch;
using graph::Launches;
using graph::Value;
using storage::Part;

constexpr graph::KernelFile cpu_kernel{
    "osc_scatter", {&embedded::scatter_cpu_cl}, {"indices", "target"}, {"first", "size", "share"}};
constexpr graph::KernelFile gpu_kernel{"osc_scatter",
                                       {&embedded::scatter_gpu_cl},
                                       {"indices", "target", "scratch"},
                                       {"first", "size", "phase"}};

struct Constants {
  std::size_t gpu_group = 256;
  std::size_t gpu_items = 4;
  /// Every task reads all indices, so many more would gain nothing.
  std::size_t cpu_most_tasks = 16;
  std::size_t cpu_least_work = 32768;
};
constexpr Constants fixed;

/// Positions within a batch fit the 32-bit atomics that every device has.
constexpr std::size_t batch_size = std::size_t{1} << 32;

/// As in scatter_gpu.cl.
enum class Phase : std::uint8_t { mark, claim, write_claimed, write };

class Scatterer {
 public:
  Scatterer(const graph::Call& call, const graph::Pipeline& values, Value& target)
      : call_(call),
        values_(values),
        target_(target),
        glue_(graph::intern(
            text("typedef ", unsigned_of(call.inputs[1].type->size).name, " osc_index;\n"))) {}

  void scatter(const storage::Partition& parts, Range batch) {
    batch_ = batch;
    Launches writes;
    SmallVector<std::shared_ptr<Value>> scratch(parts.size());
    for (std::size_t k = 0; k < parts.size(); ++k) {
      if (parts[k].device->wants_gpu_shapes())
        scratch[k] = prepare(parts[k], Phase::mark, 1 + divide_up(parts[k].range.size(), 32));
    }
    for (std::size_t k = 0; k < parts.size(); ++k) {
      if (!scratch[k]) {
        add_cpu(writes, parts[k]);
        continue;
      }
      std::uint32_t repeats = 0;
      scratch[k]->get(0, &repeats);
      if (repeats != 0) scratch[k] = prepare(parts[k], Phase::claim, parts[k].range.size());
      add_gpu(writes, parts[k], repeats != 0 ? Phase::write_claimed : Phase::write, *scratch[k]);
    }
    writes.run();
  }

 private:
  /// Runs a phase that fills this many words, and returns them.
  std::shared_ptr<Value> prepare(const Part& part, Phase phase, std::size_t words) const {
    std::shared_ptr<Value> scratch = zeros(*part.device, unsigned_of(4), words);
    Launches launches;
    add_gpu(launches, part, phase, *scratch);
    launches.run();
    return scratch;
  }

  void add_gpu(Launches& launches, const Part& part, Phase phase, Value& scratch) const {
    graph::KernelSpec spec = spec_of(gpu_kernel);
    spec.defines = {{"OSC_ITEMS", fixed.gpu_items}};
    const std::size_t group = add_grouped(launches, {part.device, batch_}, spec, fixed.gpu_group);
    const bool writes = phase >= Phase::write_claimed;
    bind(launches.back(), part, writes ? &target_ : nullptr)
        .buffer("scratch", &scratch, {0, scratch.storage.capacity()},
                writes ? Access::read : Access::update)
        .number("phase", static_cast<std::uint64_t>(phase))
        .grid(divide_up(batch_.size(), group * fixed.gpu_items), group);
  }

  void add_cpu(Launches& launches, const Part& part) const {
    const std::size_t tasks = std::min({part.device->info().compute_units, fixed.cpu_most_tasks,
                                        divide_up(batch_.size(), fixed.cpu_least_work)});
    const std::size_t share = divide_up(part.range.size(), tasks);
    bind(launches.emplace_back(Part{part.device, batch_}, spec_of(cpu_kernel)), part, &target_)
        .number("share", share)
        .grid(divide_up(part.range.size(), share), 1);
  }

  graph::KernelSpec spec_of(const graph::KernelFile& file) const {
    return {.file = &file, .call = &call_, .load = &values_, .glue = glue_};
  }

  Launch& bind(Launch& launch, const Part& part, Value* target) const {
    return launch.buffer("indices", call_.inputs[1].value.get(), batch_, Access::read)
        .buffer("target", target, part.range, Access::update)
        .number("first", part.range.begin)
        .number("size", part.range.size());
  }

  const graph::Call& call_;
  const graph::Pipeline& values_;
  Value& target_;
  const std::string* glue_;
  Range batch_;
};

class ScatterNode final : public RearrangingNode {
 public:
  ScatterNode(graph::Call&& bound, Value& old)
      : RearrangingNode(std::move(bound),
                        {.hooked_inputs = 1, .runs_at_once = "keeps its target's other elements"}),
        old_(old) {}

  // Of equal indices, only the last one's value need be loaded.
  graph::Loads loads(std::size_t input) const override {
    return input == 0 ? graph::Loads::again : graph::Loads::stored;
  }

  void run(graph::Group& group) override {
    Value& result = *group.results[0];
    graph::carry_over(call, old_, result, *result_types[0]);
    Scatterer scatterer(call, group.load, result);
    for (std::size_t first = 0; first < call.shape.size(); first += batch_size) {
      scatterer.scatter(own_parts(), {first, std::min(first + batch_size, call.shape.size())});
    }
  }

 private:
  Value& old_;
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

void scatter(const Argument& target, const Argument& values, const Argument& indices) {
  graph::together(graph::Talks::always, [&] {
    static const auto* const operation =
        new auto(std::make_shared<const graph::Function>("scatter"));
    const Arguments outputs(&target, 1);
    const std::array inputs{values, indices};
    const auto bind = [&](std::size_t first_whole_input) {
      return graph::bind(*operation, outputs, inputs, 2, 0,
                         {.result_shape = *target.shape, .first_whole_input = first_whole_input});
    };
    {
      const runtime::Lock lock;
      const graph::Call call = bind(inputs.size());
      if (call.shape.size() == 0) return;
      graph::compute(*call.inputs[1].value);
    }
    skeletons::check_indices(**operation, indices, target.shape->size());

    const runtime::Lock lock;
    graph::Call call = bind(0);
    graph::Value& old = *ArrayAccess::value(*target.array);
    graph::compute(old);
    if (old.loan) old.take_loan();
    graph::submit(graph::make_recycled<skeletons::ScatterNode>(std::move(call), old), outputs);
  });
}

}  // namespace ossicle::detail
