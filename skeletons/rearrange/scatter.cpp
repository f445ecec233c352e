// Each device writes its own part of the target, and looks at all indices for it.

#include <ossicle/rearrange.hpp>

#include <bit>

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

constexpr graph::KernelFile cpu_kernel{"osc_scatter",
                                       {&embedded::scatter_cpu_cl},
                                       {"indices", "target"},
                                       {"first", "size", "share", "is_sorted"}};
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

  /// Sorting pays for small elements that fill much of a target beyond the caches.
  std::size_t least_sorted_bytes = std::size_t{128} << 20;
  std::size_t largest_sorted_element = 8;
  std::size_t sparsest_sorted = 4;
  /// For the arguments, and for three copies of the pairs.
  std::size_t copies_for_sorting = 4;
  /// Writes that are nearer than this find each other's lines in the cache.
  std::size_t near_bytes = std::size_t{16} << 20;
  std::size_t samples = 256;
};
constexpr Constants fixed;

/// Positions within a batch fit the 32-bit atomics that every device has.
constexpr std::size_t batch_size = std::size_t{1} << 32;

/// As in scatter_gpu.cl.
enum class Phase : std::uint8_t { mark, claim, write_claimed, write, write_sorted };

/// A CPU sorts in one pass, into at most 256 shares of the target with this many bits.
std::size_t sorted_share_bits(std::size_t places) { return std::bit_width((places - 1) >> 8); }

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
      add_gpu(writes, parts[k], repeats != 0 ? Phase::write_claimed : Phase::write,
              scratch[k].get());
    }
    writes.run();
  }

  void scatter_sorted(const Part& whole) {
    batch_ = {0, call_.shape.size()};
    Launches launches;
    if (whole.device->wants_gpu_shapes()) {
      add_gpu(launches, whole, Phase::write_sorted, nullptr);
    } else {
      const std::size_t share = std::size_t{1} << sorted_share_bits(whole.range.size());
      add_cpu(launches, whole, share, true).grid(divide_up(whole.range.size(), share), 1);
    }
    launches.run();
  }

 private:
  /// Runs a phase that fills this many words, and returns them.
  std::shared_ptr<Value> prepare(const Part& part, Phase phase, std::size_t words) const {
    std::shared_ptr<Value> scratch = zeros(*part.device, unsigned_of(4), words);
    Launches launches;
    add_gpu(launches, part, phase, scratch.get());
    launches.run();
    return scratch;
  }

  void add_gpu(Launches& launches, const Part& part, Phase phase, Value* scratch) const {
    graph::KernelSpec spec = spec_of(gpu_kernel);
    spec.defines = {{"OSC_ITEMS", fixed.gpu_items}};
    const std::size_t group = add_grouped(launches, {part.device, batch_}, spec, fixed.gpu_group);
    const bool writes = phase >= Phase::write_claimed;
    bind(launches.back(), part, writes ? &target_ : nullptr)
        .buffer("scratch", scratch, {0, scratch != nullptr ? scratch->storage.capacity() : 0},
                writes ? Access::read : Access::update)
        .number("phase", static_cast<std::uint64_t>(phase))
        .grid(divide_up(batch_.size(), group * fixed.gpu_items), group);
  }

  void add_cpu(Launches& launches, const Part& part) const {
    const std::size_t tasks = std::min({part.device->info().compute_units, fixed.cpu_most_tasks,
                                        divide_up(batch_.size(), fixed.cpu_least_work)});
    const std::size_t share = divide_up(part.range.size(), tasks);
    add_cpu(launches, part, share, false).grid(divide_up(part.range.size(), share), 1);
  }

  Launch& add_cpu(Launches& launches, const Part& part, std::size_t share, bool is_sorted) const {
    return bind(launches.emplace_back(Part{part.device, batch_}, spec_of(cpu_kernel)), part,
                &target_)
        .number("share", share)
        .number("is_sorted", is_sorted ? 1 : 0);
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
  ScatterNode(graph::Call&& bound, Value& old, bool is_sorted)
      : RearrangingNode(std::move(bound),
                        {.hooked_inputs = 1, .runs_at_once = "keeps its target's other elements"}),
        old_(old),
        is_sorted_(is_sorted) {}

  // Of equal indices, only the last one's value need be loaded.
  graph::Loads loads(std::size_t input) const override {
    return input == 0 ? graph::Loads::again : graph::Loads::stored;
  }

  void run(graph::Group& group) override {
    Value& result = *group.results[0];
    graph::carry_over(call, old_, result, *result_types[0]);
    Scatterer scatterer(call, group.load, result);
    if (is_sorted_) return scatterer.scatter_sorted(own_parts()[0]);
    for (std::size_t first = 0; first < call.shape.size(); first += batch_size) {
      scatterer.scatter(own_parts(), {first, std::min(first + batch_size, call.shape.size())});
    }
  }

 private:
  Value& old_;
  bool is_sorted_;
};

/// Whether most of a sample of the indices are far from the next, and follow no stride.
bool are_random(Intermediates& made, const Argument& indices, std::size_t near) {
  const Argument all = made.flat(indices);
  const std::string source = text("uint is_random(Index k, global const ", all.type->name,
                                  R"(* all, Index step, Index near) {
      const Index jump = (Index)all[k * step + 1] - (Index)all[k * step];
      return abs(jump) > near && (Index)all[k * step + 2] - (Index)all[k * step + 1] != jump;
    })");
  const std::size_t step = all.shape->size() / fixed.samples - 1;
  std::uint32_t count = 0;
  own_total("uint count(uint a, uint b) { return a + b; }",
            made.last_use(own_map(
                "scatter", unsigned_of(4), source, {made.indices({.columns = fixed.samples})},
                {detail::reading(*all.array), detail::argument(step), detail::argument(near)})),
            &count);
  return count > fixed.samples / 2;
}

/// A write to a random place moves a whole line of memory both ways, which takes longer than
/// sorting it.
bool is_worth_sorting(Intermediates& made, const graph::Call& call, const Argument& indices) {
  const DeviceInfo& info = call.first_device().info();
  const std::size_t count = call.shape.size(), places = call.result_shape.size();
  const std::size_t element = call.inputs[0].type->size, pair = element + indices.type->size;
  return call.ranks == nullptr && call.devices->size() == 1 && indices.array != nullptr &&
         element <= fixed.largest_sorted_element && places * element >= fixed.least_sorted_bytes &&
         count >= places / fixed.sparsest_sorted && std::max(count, places) < batch_size &&
         count * pair <= info.max_allocation &&
         count * pair * fixed.copies_for_sorting + places * element <= info.memory / 2 &&
         are_random(made, indices, fixed.near_bytes / element);
}

/// The values and their indices, in the order of those.
std::array<Argument, 2> sorted(Intermediates& made, const graph::Call& call, const Argument& values,
                               const Argument& indices) {
  const Type& key = indices.type->size == 4 ? *indices.type : unsigned_of(4);
  const Argument keys = indices.type == &key
                            ? made.flat(indices)
                            : made.last_use(own_map("scatter", key,
                                                    text("uint place(", indices.type->name,
                                                         " index) { return index; }"),
                                                    {made.flat(indices)}));
  const std::array results{made.result(key), made.result(*values.type)};
  if (call.first_device().wants_gpu_shapes()) {
    sort_pairs(results, keys, made.flat(values));
  } else {
    sort_pairs_by_top(results, keys, made.flat(values),
                      sorted_share_bits(call.result_shape.size()));
  }
  return {detail::reading(*results[1].array, true), detail::reading(*results[0].array, true)};
}

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

void scatter(const Argument& target, const Argument& values, const Argument& indices) {
  graph::together(graph::Talks::always, [&] {
    static const auto* const operation =
        new auto(std::make_shared<const graph::Function>("scatter"));
    const Arguments outputs(&target, 1);
    std::array inputs{values, indices};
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
    skeletons::Intermediates made;
    graph::Call call = bind(0);
    const bool sorts = skeletons::is_worth_sorting(made, call, indices);
    if (sorts) {
      inputs = skeletons::sorted(made, call, values, indices);
      call = bind(0);
    }
    graph::Value& old = *ArrayAccess::value(*target.array);
    graph::compute(old);
    if (old.loan) old.take_loan();
    graph::submit(graph::make_recycled<skeletons::ScatterNode>(std::move(call), old, sorts),
                  outputs);
  });
}

}  // namespace ossicle::detail
