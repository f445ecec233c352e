// The first k of a sort. A sample gives a limit that few elements pass, and only those are sorted.
// Ties go by position, so sorted input and equal keys leave no more of them than random keys do.

#include <bit>
#include <cmath>

#include <ossicle/detail/viewing.hpp>
#include <ossicle/sort.hpp>

#include "common/own_calls.hpp"
#include "common/tiling.hpp"
#include "embedded/counting_cl.hpp"
#include "embedded/sort_records_cl.hpp"
#include "embedded/top_mark_cl.hpp"
#include "embedded/top_pick_cl.hpp"
#include "embedded/top_sample_cl.hpp"
#include "ranks/exchange.hpp"
#include "schedule/chunks.hpp"
#include "schedule/spread.hpp"
#include "schedule/submit.hpp"
#include "sort/whole.hpp"

namespace ossicle::skeletons::sorting {
namespace {

using embedded::counting_cl;
using embedded::sort_records_cl;
using graph::KernelFile;

constexpr KernelFile top_sample_kernel{"osc_sample",
                                       {&sort_records_cl, &embedded::top_sample_cl},
                                       {"keys", "positions"},
                                       {"samples", "step"}};
constexpr KernelFile mark_kernel{"osc_mark_first",
                                 {&sort_records_cl, &counting_cl, &embedded::top_mark_cl},
                                 {"keys", "positions", "marks", "counts"},
                                 {"rank", "share"}};
constexpr KernelFile pick_kernel{"osc_pick",
                                 {&sort_records_cl, &counting_cl, &embedded::top_pick_cl},
                                 {"marks", "counts", names::to.keys, names::to.values},
                                 {"share"}};

struct Constants {
  /// Fewer elements, or fewer than this many for each that is wanted, are sorted whole.
  std::size_t least_size = 16384;
  std::size_t least_excess = 8;
  std::size_t gpu_group = 256;
  std::size_t item_bytes = 64;
  /// The bits of a mark, and the marks of a share.
  std::size_t most_items = 16;
  std::size_t share = 4096;
};
constexpr Constants fixed;

/// Keys and perhaps values, from place 0 on.
struct List {
  SmallVector<graph::Operand, 2> columns;

  std::size_t size() const { return columns[0].shape.size(); }
  Records records() const {
    return {columns[0].value.get(), columns.size() > 1 ? columns[1].value.get() : nullptr};
  }
};

/// With the types of some inputs, and room for the elements in `home`.
List list_like(const SmallVector<graph::Operand, 2>& inputs, std::size_t size, Range home) {
  List list{inputs};
  for (graph::Operand& column : list.columns) {
    column.shape = {.columns = size};
    column.value = Value::make(*column.type, size, home);
  }
  return list;
}

List sorted(const Job& job, runtime::Device& device, const List& list) {
  graph::Call call = job.call;
  call.inputs = list.columns;
  call.shape = list.columns[0].shape;
  call.partition = {{&device, {0, list.size()}}};
  List result = list_like(list.columns, list.size(), {0, list.size()});
  const Records to = result.records();
  sort({call, job.descending}, graph::Pipeline::loading({call.inputs.data(), call.inputs.size()}),
       std::span<Value* const>(std::array{to.keys, to.values}).first(list.columns.size()));
  return result;
}

/// Finds the first elements of one part. The steps are apart so that devices can work side by side.
class Selector {
 public:
  Selector(const Job& job, const graph::Pipeline& load, const Part& part, std::size_t k)
      : job_(job), load_(load), part_(part), size_(part.range.size()), k_(std::min(k, size_)) {
    std::size_t widest = 1;
    for (const graph::Operand& input : job.call.inputs) widest = std::max(widest, input.type->size);
    const bool gpu = part.device->wants_gpu_shapes();
    pack_ = gpu ? gpu_pack(widest) : 1;
    items_ = std::bit_floor(
        std::clamp((gpu ? 1 : 16) * fixed.item_bytes / job.key().size, pack_, fixed.most_items));
    if (!gpu) pack_ = items_;
    if (size_ < fixed.least_size || size_ / fixed.least_excess < k_) return;

    take_sample();
    // Of the sample, this many are expected among the first k. More are very unlikely.
    const double expected =
        static_cast<double>(k_) * static_cast<double>(sample_.size()) / static_cast<double>(size_);
    rank_ = std::min(static_cast<std::size_t>(expected + 4 * std::sqrt(expected)) + 6, k_);
    mark();
  }

  /// At least the first k, sorted, and the range of those k.
  std::pair<List, Range> finish() {
    for (; rank_ > 0 && rank_ <= sample_.size(); rank_ *= 4, mark()) {
      const std::size_t count = add_up(*counts_, shares());
      if (count >= k_) return {sorted(job_, *part_.device, pick(count)), {0, k_}};
    }
    graph::Call call = job_.call;
    call.partition = {part_};
    const List all = list_like(call.inputs, part_.range.end, part_.range);
    const Records to = all.records();
    sort({call, job_.descending}, load_,
         std::span<Value* const>(std::array{to.keys, to.values}).first(all.columns.size()));
    return {all, {part_.range.begin, part_.range.begin + k_}};
  }

 private:
  std::size_t shares() const { return divide_up(size_, fixed.share * items_); }
  Range marks() const { return {0, shares() * fixed.share}; }

  Launch& add(graph::Launches& launches, const graph::KernelSpec& spec, std::size_t groups) const {
    const std::size_t most =
        part_.device->wants_gpu_shapes() ? part_.device->info().max_work_group_size : 1;
    const std::size_t group =
        add_grouped(launches, part_, spec, std::bit_floor(std::min(fixed.gpu_group, most)));
    return launches.back().grid(groups > 0 ? groups : divide_up(sample_.size(), group), group);
  }

  /// Its size balances its own sort and that of the elements that pass.
  void take_sample() {
    const auto count = static_cast<std::size_t>(2 * std::sqrt(static_cast<double>(size_)));
    sample_ =
        list_like({job_.call.inputs[0], {nullptr, &detail::type_of<std::uint64_t>(), std::nullopt}},
                  count, {0, count});
    graph::Launches launches;
    add(launches, job_.spec(top_sample_kernel, &load_), 0)
        .buffer("keys", sample_.records().keys, {0, count}, Access::overwrite)
        .buffer("positions", sample_.records().values, {0, count}, Access::overwrite)
        .number("samples", count)
        .number("step", size_ / count);
    launches.run();
    sample_ = sorted(job_, *part_.device, sample_);
  }

  void mark() {
    if (rank_ > sample_.size()) return;
    marks_ = Value::make(detail::type_of<std::uint16_t>(), marks().end);
    counts_ = Value::make(detail::type_of<std::uint64_t>(), shares() + 1);
    graph::KernelSpec spec = job_.spec(mark_kernel, &load_);
    spec.pack = pack_;
    spec.defines.push_back({"OSC_LOADS", items_ / pack_});
    graph::Launches launches;
    add(launches, spec, shares())
        .buffer("keys", sample_.records().keys, {0, sample_.size()}, Access::read)
        .buffer("positions", sample_.records().values, {0, sample_.size()}, Access::read)
        .buffer("marks", marks_.get(), marks(), Access::overwrite)
        .buffer("counts", counts_.get(), {0, shares() + 1}, Access::overwrite)
        .number("rank", rank_ - 1)
        .number("share", fixed.share);
    launches.run();
  }

  List pick(std::size_t count) const {
    List picked = list_like(job_.call.inputs, count, {0, count});
    graph::KernelSpec spec = job_.spec(pick_kernel, &load_);
    spec.defines.push_back({"OSC_ITEMS", items_});
    graph::Launches launches;
    add(launches, spec, shares())
        .buffer("marks", marks_.get(), marks(), Access::read)
        .buffer("counts", counts_.get(), {0, shares() + 1}, Access::read)
        .buffer(names::to.keys, picked.records().keys, {0, count}, Access::overwrite)
        .buffer(names::to.values, picked.records().values, {0, count}, Access::overwrite)
        .number("share", fixed.share);
    launches.run();
    return picked;
  }

  const Job& job_;
  const graph::Pipeline& load_;
  Part part_;
  std::size_t size_;
  std::size_t k_;
  std::size_t pack_ = 1;
  std::size_t items_ = 1;
  List sample_;
  /// That of the limit in the sample, from 1; or 0 without a sample.
  std::size_t rank_ = 0;
  std::shared_ptr<Value> marks_, counts_;
};

class TopNode final : public graph::Node {
 public:
  TopNode(graph::Call&& bound, bool descending)
      : Node(std::move(bound), {.talks = true}), descending_(descending) {}

  graph::Loads loads(std::size_t /*input*/) const override { return graph::Loads::again; }

  graph::Splitting splitting() const override {
    return {.unit = graph::Splitting::Unit::element, .has_whole_results = true};
  }

  void run(graph::Group& group) override {
    const std::size_t k = call.result_shape.size();
    if (k == 0) return;
    const graph::Call own = on_this_rank(call, call.inputs.size());
    const Job job(own, descending_);
    std::vector<std::pair<List, Range>> firsts;
    const auto merge = [&](const graph::Call& among) {
      const List all = joined(among, firsts);
      firsts = {{sorted(job, call.first_device(), all), {0, std::min(k, all.size())}}};
    };
    graph::in_turn(call.partition, [&](const storage::Partition& parts) {
      std::vector<Selector> selectors;
      selectors.reserve(parts.size());
      for (const Part& part : parts) selectors.emplace_back(job, group.load, part, k);
      std::ranges::transform(selectors, std::back_inserter(firsts), &Selector::finish);
      if (graph::is_streaming() && firsts.size() > 1) merge(own);
    });
    if (call.ranks != nullptr || firsts.size() > 1) merge(call);

    const auto& [list, range] = firsts[0];
    for (std::size_t c = 0; c < group.results.size(); ++c) {
      const Range held = group.results[c]->held(k);
      if (!held.empty())
        group.results[c]->storage.copy(list.columns[c].value->storage, held.moved(0, range.begin),
                                       held.begin);
    }
  }

 private:
  /// Those of all parts, and of the call's ranks, in their order.
  static List joined(const graph::Call& among, const std::vector<std::pair<List, Range>>& firsts) {
    std::size_t here = 0;
    for (const auto& [list, range] : firsts) here += range.size();
    const auto [written, count] = graph::place_among_all(among, here);
    List all = list_like(among.inputs, count, written);
    for (std::size_t c = 0; c < all.columns.size(); ++c) {
      std::shared_ptr<Value>& column = all.columns[c].value;
      for (std::size_t place = written.begin; const auto& [list, range] : firsts) {
        column->storage.copy(list.columns[c].value->storage, range, place);
        place += range.size();
      }
      if (among.ranks != nullptr)
        column = graph::fetched(among.ranks, *all.columns[c].type, count, {0, count},
                                {column.get(), written});
    }
    return all;
  }

  bool descending_;
};

}  // namespace
}  // namespace ossicle::skeletons::sorting

namespace ossicle::detail {

void Sorting::run_top(Arguments outputs, Arguments arguments, std::size_t k) const {
  namespace sorting = skeletons::sorting;
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const Arguments inputs = arguments.first(outputs.size());
    graph::fit_views(inputs);
    const std::size_t size = inputs[0].shape->size();
    const graph::Form form{.result_shape = Shape{.columns = std::min(k, size)}, .unlisted = 1};
    {
      graph::Call call = sorting::check_sort(function(), outputs, arguments, inputs.size(), form);
      const bool is_shared = call.ranks != nullptr || call.partition.size() > 1;
      const bool is_few = k <= size / sorting::fixed.least_excess;
      // Those that pass the limit are about twice as many, and are sorted with a spare copy.
      const std::size_t bytes =
          (inputs[0].type->size + (inputs.size() > 1 ? inputs[1].type->size : 0)) *
          (is_few ? 8 * k : 2 * size);
      const bool fits = call.ranks != nullptr || !graph::is_too_large_for_table(call, bytes);
      if (((!is_shared || is_few) && fits) || size == 0) {
        if (call.ranks != nullptr) graph::gather_arguments(call, outputs, form);
        return graph::submit(
            graph::make_recycled<sorting::TopNode>(std::move(call), options_.descending), outputs);
      }
    }

    // The first of all parts would be too many for one device.
    skeletons::Intermediates made;
    SmallVector<Argument, 8> all;
    for (const Argument& input : inputs) all.push_back(made.result(*input.type, input.shape->rank));
    run(skeletons::all_of(all), arguments);
    for (std::size_t c = 0; c < all.size(); ++c) {
      const Array first =
          Viewing(*all[c].array, true).mapped({0, {{form.result_shape->size(), 1}}}).elements();
      skeletons::copy_into("top", outputs[c], reading(first, true));
    }
  });
}

}  // namespace ossicle::detail
