// Merges and set operations. Each device makes a part of the merge, from the whole of both inputs.

#include <ossicle/sort.hpp>

#include "common/look_back.hpp"
#include "common/own_calls.hpp"
#include "common/tiling.hpp"
#include "embedded/counting_cl.hpp"
#include "embedded/look_back_cl.hpp"
#include "embedded/merge_path_cl.hpp"
#include "embedded/pair_common_cl.hpp"
#include "embedded/pair_cpu_cl.hpp"
#include "embedded/pair_gpu_cl.hpp"
#include "embedded/pair_split_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/sort_records_cl.hpp"
#include "ranks/exchange.hpp"
#include "schedule/execution.hpp"
#include "schedule/spread.hpp"
#include "schedule/submit.hpp"
#include "sort/search.hpp"
#include "sort/whole.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons::sorting {
namespace {

using detail::Merging;
using embedded::merge_path_cl;
using embedded::sort_records_cl;
using graph::KernelFile;

constexpr KernelFile pair_split_kernel{"osc_split_pair",
                                       {&sort_records_cl, &merge_path_cl, &embedded::pair_split_cl},
                                       {"lefts", "rights", "splits", "fault"},
                                       {"left_count", "right_count", "tile", "pairs_up"}};

constexpr KernelFile pair_kernel(const std::string_view* shape, bool looks_back = false) {
  return {"osc_merge_pair",
          {&sort_records_cl, &merge_path_cl, &embedded::counting_cl,
           looks_back ? &embedded::shuffle_cl : nullptr,
           looks_back ? &embedded::look_back_cl : nullptr, &embedded::pair_common_cl, shape},
          {names::from.keys, names::from.values, names::other.keys, names::other.values,
           names::to.keys, names::to.values, "splits", "scratch", "fault"},
          {"tile"}};
}
constexpr KernelFile gpu_kernel = pair_kernel(&embedded::pair_gpu_cl);
constexpr KernelFile single_pass_kernel = pair_kernel(&embedded::pair_gpu_cl, true);
constexpr KernelFile cpu_kernel = pair_kernel(&embedded::pair_cpu_cl);

struct Constants {
  std::size_t gpu_group = 256;
  std::size_t gpu_items = 15;
  std::size_t split_group = 128;
  std::size_t cell_step = 4;
  /// A result with room for this many times its size is copied into a smaller one.
  std::size_t wasteful = 4;
  std::size_t cpu_tile = 16384;
};
constexpr Constants fixed;

/// One device's part of the merge.
class PartMerger {
 public:
  PartMerger(const Job& job, std::span<const graph::Operand> inputs, const Part& part,
             Merging merging, bool is_alone)
      : job_(job),
        inputs_(inputs),
        part_(part),
        merging_(merging),
        shape_(local_tile(job.key(), *part.device, fixed.gpu_group, fixed.gpu_items)),
        fault_(Value::make(detail::type_of<std::uint32_t>(), 1)) {
    looks_back_ = is_alone && merging != Merging::all &&
                  LookBack::works(*part.device, job.key(), shape_.group);
    graph::Launches trial;
    if (!looks_back_) shape_.group = add_kernel(trial);
    splits_ = Value::make(detail::type_of<Lanes<std::uint64_t, 2>>(), tiles() + 1);
    if (merging != Merging::all)
      counts_ = Value::make(detail::type_of<std::uint64_t>(), tiles() + 1);
  }

  void add_splits(graph::Launches& launches) const {
    const std::size_t group =
        add_grouped(launches, part_, job_.key_spec(pair_split_kernel), fixed.split_group);
    launches.back()
        .number("left_count", all_of_side(0).end)
        .number("right_count", all_of_side(1).end)
        .number("tile", tile())
        .number("pairs_up", merging_ != Merging::all ? 1 : 0)
        .buffer("lefts", input(0, 0), all_of_side(0), Access::read)
        .buffer("rights", input(1, 0), all_of_side(1), Access::read)
        .buffer("splits", splits_.get(), {0, tiles() + 1}, Access::overwrite)
        .buffer("fault", fault_.get(), {0, 1}, Access::overwrite)
        .grid(divide_up(tiles() + 1, group), group);
  }

  /// Without records to write, it counts.
  void add_merge(graph::Launches& launches, Records to, Range range) const {
    add_kernel(launches);
    bind(launches.back(), to, range)
        .buffer("scratch", counts_.get(), {0, tiles() + 1},
                to.keys != nullptr ? Access::read : Access::overwrite)
        .grid(tiles(), shape_.group);
  }

  bool looks_back() const { return looks_back_; }

  /// Writes the elements that stay, waits for the device, and returns their number.
  std::size_t select_in_one_pass(Value& to) const {
    graph::KernelSpec single_pass = spec(single_pass_kernel);
    single_pass.defines.push_back({"OSC_PASSES_COUNTS", 1});
    graph::Launches launches;
    const LookBack look_back(launches, part_, single_pass, {shape_.group, tile(), fixed.cell_step});
    bind(launches.back(), {&to}, part_.range);
    launches.run();
    return look_back.count();
  }

  /// These two wait for the device.
  bool is_faulty() const { return on_host<std::uint32_t>(*fault_, Access::read)[0] != 0; }
  std::size_t add_up_counts() const { return add_up(*counts_, tiles()); }

 private:
  std::size_t tile() const { return shape_.items > 0 ? shape_.size() : fixed.cpu_tile; }
  std::size_t tiles() const { return divide_up(part_.range.size(), tile()); }

  /// The keys or the values of one side.
  Value* input(std::size_t side, std::size_t k) const {
    const std::size_t each = inputs_.size() / 2;
    return k < each && !all_of_side(side).empty() ? inputs_[side * each + k].value.get() : nullptr;
  }
  Range all_of_side(std::size_t side) const {
    return {0, inputs_[side * inputs_.size() / 2].shape.size()};
  }

  graph::KernelSpec spec(const KernelFile& file) const {
    graph::KernelSpec made = job_.spec(file);
    made.defines.push_back({"OSC_ITEMS", shape_.items});
    made.defines.push_back({"OSC_SETS", merging_ != Merging::all ? 1U : 0U});
    made.defines.push_back({"OSC_KEPT", static_cast<std::size_t>(merging_)});
    return made;
  }

  std::size_t add_kernel(graph::Launches& launches) const {
    return add_grouped(launches, part_, spec(shape_.items > 0 ? gpu_kernel : cpu_kernel),
                       shape_.group);
  }

  Launch& bind(Launch& launch, Records to, Range range) const {
    for (std::size_t side = 0; const Names& each : {names::from, names::other}) {
      launch.buffer(each.keys, input(side, 0), all_of_side(side), Access::read)
          .buffer(each.values, input(side, 1), all_of_side(side), Access::read);
      ++side;
    }
    return launch.buffer(names::to.keys, to.keys, range, Access::overwrite)
        .buffer(names::to.values, to.values, range, Access::overwrite)
        .buffer("splits", splits_.get(), {0, tiles() + 1}, Access::read)
        .buffer("fault", fault_.get(), {0, 1}, Access::update)
        .number("tile", tile());
  }

  const Job& job_;
  std::span<const graph::Operand> inputs_;
  Part part_;
  Merging merging_;
  LocalTile shape_;
  bool looks_back_ = false;
  std::shared_ptr<Value> fault_, splits_, counts_;
};

class PairMerger {
 public:
  PairMerger(const graph::Call& call, bool descending, Merging merging)
      : call_(call), own_(on_this_rank(call, call.inputs.size() / 2)), job_(own_, descending) {
    for (const Part& part : call.partition)
      parts_.emplace_back(job_, std::span(call.inputs.data(), call.inputs.size()), part, merging,
                          call.ranks == nullptr && call.partition.size() == 1);
    for_each_part([](const PartMerger& part, graph::Launches& launches, std::size_t /*k*/) {
      part.add_splits(launches);
    });
  }

  void merge(Records to) const {
    for_each_part([&](const PartMerger& part, graph::Launches& launches, std::size_t k) {
      part.add_merge(launches, to, call_.partition[k].range);
    });
    check();
  }

  /// Returns the elements that stay, and their number.
  std::pair<std::shared_ptr<Value>, std::size_t> select() const {
    if (!parts_.empty() && parts_[0].looks_back()) return select_in_one_pass();
    merge({});
    SmallVector<std::size_t> before{0};
    for (const PartMerger& part : parts_) before.push_back(before.back() + part.add_up_counts());
    const auto [written, count] = graph::place_among_all(call_, before.back());
    const std::shared_ptr<Value> kept = Value::make(job_.key(), count, written);
    for_each_part([&, first = written.begin](const PartMerger& part, graph::Launches& launches,
                                             std::size_t k) {
      if (before[k] < before[k + 1])
        part.add_merge(launches, {kept.get()}, {first + before[k], first + before[k + 1]});
    });
    return {graph::deal_out(call_, kept, job_.key(), {.columns = count}, written), count};
  }

 private:
  std::pair<std::shared_ptr<Value>, std::size_t> select_in_one_pass() const {
    const std::shared_ptr<Value> all = Value::make(job_.key(), call_.shape.size());
    const std::size_t count = parts_[0].select_in_one_pass(*all);
    check();
    if (count > call_.shape.size() / fixed.wasteful) return {all, count};
    const std::shared_ptr<Value> exact = Value::make(job_.key(), count);
    if (exact) exact->storage.copy(all->storage, {0, count});
    return {exact, count};
  }

  template <class Add>
  void for_each_part(const Add& add) const {
    graph::Launches launches;
    for (std::size_t k = 0; k < parts_.size(); ++k) add(parts_[k], launches, k);
    launches.run();
  }

  // Each rank looks for the culprit in its own block, which need not be where its merge has met it.
  void check() const {
    const std::uint64_t is_faulty = std::ranges::any_of(parts_, &PartMerger::is_faulty);
    if (std::ranges::max(graph::numbers_from_each(call_, {&is_faulty, 1}).all) == 0) return;
    require_sorted(job_, call_.inputs[0], "the first input");
    if (call_.ranks != nullptr) call_.ranks->agree();
    require_sorted(job_, call_.inputs[own_.inputs.size()], "the second input");
    if (call_.ranks != nullptr) call_.ranks->agree();
    graph::refuse(
        *call_.function,
        "the comparator is no consistent order on these inputs, as `<` is not if there are NaNs");
  }

  const graph::Call& call_;
  graph::Call own_;
  Job job_;
  std::vector<PartMerger> parts_;
};

/// The parts are those of the merge.
graph::Call bind_pair(const std::shared_ptr<const graph::Function>& function, Arguments outputs,
                      SmallVector<Argument, 8> arguments, Merging merging) {
  const std::size_t each = outputs.size();
  for (std::size_t side = 0; side < 2 * each; side += each) {
    const std::size_t keys = arguments[side].shape->size(),
                      values = arguments[side + each - 1].shape->size();
    if (keys != values)
      graph::refuse(*function, text("there are ", keys, " keys, but ", values, " values"));
  }
  const graph::Shape first = *arguments[0].shape,
                     both{.columns = first.size() + arguments[each].shape->size()};
  arguments[0].shape = &both;
  const graph::Form form{
      .late_results = merging != Merging::all, .any_shapes = true, .first_whole_input = 0};
  graph::Call call = check_sort(function, outputs, all_of(arguments), 2 * each, form);
  call.inputs[0].shape = first;
  if (call.ranks != nullptr) graph::gather_arguments(call, outputs, form);
  return call;
}

}  // namespace
}  // namespace ossicle::skeletons::sorting

namespace ossicle::detail {

void Sorting::run_merge(Arguments outputs, Arguments arguments, Merging merging) const {
  namespace sorting = skeletons::sorting;
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    skeletons::Intermediates made;
    SmallVector<Argument, 8> stored(arguments.begin(), arguments.end());
    for (std::size_t k = 0; k < 2 * outputs.size(); ++k) stored[k] = made.container(arguments[k]);
    graph::Call call = sorting::bind_pair(function(), outputs, stored, merging);
    // The merge would find the mistake only after the comparator has written.
    const Arguments extras = arguments.subspan(2 * outputs.size());
    if (std::ranges::any_of(extras, &Argument::target)) {
      sorting::require_sorted(function(), options_.descending, stored[0], extras,
                              "the first input");
      sorting::require_sorted(function(), options_.descending, stored[outputs.size()], extras,
                              "the second input");
    }

    // The results are new values, so that a mistake leaves every container as it was.
    graph::Execution execution(call, outputs);
    const sorting::PairMerger merger(call, options_.descending, merging);
    if (merging == Merging::all) {
      std::array<std::shared_ptr<graph::Value>, 2> results;
      for (std::size_t k = 0; k < outputs.size(); ++k) {
        results[k] =
            graph::Value::make(*outputs[k].type, call.shape.size(), call.share_of(call.shape));
      }
      merger.merge({results[0].get(), results[1].get()});
      for (std::size_t k = 0; k < outputs.size(); ++k)
        execution.set_result(k, results[k], call.shape);
    } else {
      const auto [kept, count] = merger.select();
      execution.set_result(0, kept, {.columns = count});
    }
    execution.end();
  });
}

}  // namespace ossicle::detail
