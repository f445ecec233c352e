// Reduce by index. Few bins get a table of totals for each share. Otherwise a stable sort of the
// bins makes segments of the values.

#include <bit>
#include <numeric>

#include <ossicle/histogram.hpp>
#include <ossicle/rearrange.hpp>
#include <ossicle/reduce.hpp>

#include "common/own_calls.hpp"
#include "common/scratch.hpp"
#include "common/segment_map.hpp"
#include "common/tiling.hpp"
#include "embedded/bins_cpu_cl.hpp"
#include "embedded/bins_gpu_cl.hpp"
#include "embedded/bins_join_cl.hpp"
#include "embedded/entries_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "ranks/exchange.hpp"
#include "schedule/chunks.hpp"
#include "schedule/spread.hpp"
#include "schedule/submit.hpp"
#include "segments/entries.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::KernelFile;
using graph::Launches;
using graph::Value;
using storage::Part;

constexpr KernelFile table_kernel(const std::string_view* shape) {
  return {"osc_fold_bins",
          {&embedded::shuffle_cl, &embedded::entries_cl, shape},
          {"entries"},
          {"share", "bins"}};
}
constexpr KernelFile gpu_kernel = table_kernel(&embedded::bins_gpu_cl);
constexpr KernelFile cpu_kernel = table_kernel(&embedded::bins_cpu_cl);
constexpr KernelFile join_bins_kernel{
    "osc_join_bins",
    {&embedded::shuffle_cl, &embedded::entries_cl, &embedded::bins_join_cl},
    {"entries", "joined", "totals", "lacking"},
    {"rows", "bins"}};

struct Constants {
  /// A work-item has a bit for each.
  std::size_t gpu_most_bins = 64;
  std::size_t gpu_table_bytes = 512;
  std::size_t gpu_group = 128;
  std::size_t gpu_load_bytes = 128;
  std::size_t gpu_shares_per_unit = 24;
  std::size_t gpu_share_step = 4096;
  /// A bin's values in a share are added up one by one, so longer ones would round more.
  std::size_t gpu_largest_share = std::size_t{1} << 20;
  std::size_t cpu_most_bins = 16384;
  std::size_t cpu_least_share = 16384;
  std::size_t cpu_elements_per_bin = 4;
  std::size_t cpu_batch_bytes = 4096;
  std::size_t join_group = 256;
};
constexpr Constants fixed;

[[noreturn]] void refuse_empty(const graph::Function& function, std::size_t bin) {
  graph::refuse(function, text("bin ", bin, " is empty, and there is no start value"));
}

/// Collective.
bool suits_tables(const graph::Call& call) {
  const std::size_t count = call.result_shape.size();
  const std::uint64_t suits = std::ranges::all_of(call.partition, [&](const Part& part) {
    return part.device->wants_gpu_shapes()
               ? count <= fixed.gpu_most_bins &&
                     std::bit_ceil(count) * call.inputs[1].type->size <= fixed.gpu_table_bytes
               : count <= fixed.cpu_most_bins;
  });
  return std::ranges::min(graph::numbers_from_each(call, {&suits, 1}).all) != 0;
}

/// Collective.
bool has_large_tables(const graph::Call& call) {
  const std::size_t widest = std::max(call.inputs[1].type->size, sizeof(std::uint32_t));
  const std::uint64_t is_large = call.result_shape.size() < UINT32_MAX &&
                                 graph::is_too_large_for_table(call, call.shape.size() * widest);
  return std::ranges::max(graph::numbers_from_each(call, {&is_large, 1}).all) != 0;
}

class TablesNode final : public graph::Node {
 public:
  TablesNode(graph::Call&& bound, bool commutative, const void* start)
      : Node(std::move(bound),
             {.talks = true,
              .runs_at_once = start == nullptr ? "must find every bin filled" : nullptr}),
        entries_(call),
        count_(call.result_shape.size()),
        commutative_(commutative),
        start_(*call.function, start) {}

  graph::Splitting splitting() const override {
    const std::size_t shares =
        call.shape.size() / std::max(fixed.gpu_share_step, fixed.cpu_elements_per_bin * count_);
    return {.unit = graph::Splitting::Unit::element,
            .scratch_bytes = shares * count_ * entries_.type().size,
            .has_whole_results = true};
  }

  void run(graph::Group& group) override {
    if (count_ == 0) return;
    graph::Entries rows{};
    graph::in_turn(call.partition, [&](const storage::Partition& parts) {
      const graph::Entries later = fold_shares(group.load, parts);
      rows = rows.count == 0 ? later : joined(rows, later);
    });
    Value& result = *group.results[0];
    const Range own = result.held(count_);
    if (call.ranks != nullptr) {
      const std::shared_ptr<Value> row =
          rows.count > 0 ? Value::make(entries_.type(), count_) : nullptr;
      if (row) join(rows, {0, count_}, row.get(), nullptr, nullptr);
      rows = graph::range_from_each(call, row.get(), entries_.type(), count_, own);
    }
    if (own.empty()) return;
    if (start_.get() != nullptr) return join(rows, own, nullptr, &result, nullptr);

    // A mistake must leave the result's container as it was.
    const std::shared_ptr<Value> totals = Value::make(*result_types[0], count_, own);
    const std::shared_ptr<Value> lacking =
        zeros(call.first_device(), detail::type_of<std::uint32_t>(), 1);
    join(rows, own, nullptr, totals.get(), lacking.get());
    std::uint32_t from_end = 0;
    lacking->get(0, &from_end);
    if (from_end > 0) refuse_empty(*call.function, own.end - from_end);
    result.storage.copy(totals->storage, own);
  }

 private:
  /// Leaves one row for the `earlier` ones, and one for the `later`.
  graph::Entries joined(const graph::Entries& earlier, const graph::Entries& later) const {
    const Range row{0, count_}, all{0, 2 * count_};
    const graph::Entries both{Value::make(entries_.type(), all.end), 2, 0};
    for (std::size_t first = 0; const graph::Entries* rows : {&earlier, &later}) {
      const std::shared_ptr<Value> one = Value::make(entries_.type(), count_);
      join(*rows, row, one.get(), nullptr, nullptr);
      both.value->storage.receive(call.first_device(), all, std::exchange(first, count_),
                                  one->storage, row);
    }
    return both;
  }

  graph::Entries fold_shares(const graph::Pipeline& load, const storage::Partition& parts) const {
    Launches launches;
    SmallVector<Range> places;
    std::size_t rows = 0;
    for (const Part& part : parts) {
      const auto [group, share] = part.device->wants_gpu_shapes() ? add_gpu(launches, part, load)
                                                                  : add_cpu(launches, part, load);
      const std::size_t shares = divide_up(part.range.size(), share);
      launches.back().number("share", share).number("bins", count_).grid(shares, group);
      places.push_back({rows * count_, (rows + shares) * count_});
      rows += shares;
    }
    const std::shared_ptr<Value> all = Value::make(entries_.type(), rows * count_);
    for (std::size_t k = 0; k < places.size(); ++k)
      launches[k].buffer("entries", all.get(), places[k], Access::overwrite);
    launches.run();
    return {all, rows, 0};
  }

  /// These return the sizes of a group and of its share.
  std::pair<std::size_t, std::size_t> add_gpu(Launches& launches, const Part& part,
                                              const graph::Pipeline& load) const {
    const std::size_t size = result_types[0]->size, bins = std::bit_ceil(count_);
    const std::size_t widest = std::max(size, call.inputs[0].type->size);
    graph::KernelSpec spec = entries_.spec(gpu_kernel, &load);
    // Where neighbours read far apart, each must take whole sectors of the bins too.
    spec.pack =
        std::max(gpu_pack(widest), commutative_ ? 1
                                                : std::bit_floor(std::clamp<std::size_t>(
                                                      fixed.gpu_load_bytes / 2 / widest, 1, 4)));
    spec.glue =
        graph::intern(text("typedef ", unsigned_of(std::gcd(size, 4)).name, " osc_bin_word;\n"));
    spec.defines.push_back({"OSC_BINS", bins});
    spec.defines.push_back({"OSC_ORDERED", commutative_ ? 0U : 1U});
    spec.defines.push_back(
        {"OSC_LOADS",
         std::clamp<std::size_t>(fixed.gpu_load_bytes / (spec.pack * widest), 1, 16 / spec.pack)});
    return {entries_.add(launches, part, spec, fixed.gpu_group, bins * size),
            std::min(cpu_chunk(part, fixed.gpu_share_step, 1, fixed.gpu_shares_per_unit),
                     fixed.gpu_largest_share)};
  }

  std::pair<std::size_t, std::size_t> add_cpu(Launches& launches, const Part& part,
                                              const graph::Pipeline& load) const {
    return {entries_.add(launches, part, entries_.spec(cpu_kernel, &load), 1),
            std::max(fixed.cpu_least_share, fixed.cpu_elements_per_bin * count_)};
  }

  void join(const graph::Entries& rows, Range bins, Value* joined, Value* totals,
            Value* lacking) const {
    const std::size_t batch =
        std::max<std::size_t>(fixed.cpu_batch_bytes / entries_.type().size, 1);
    graph::KernelSpec spec = entries_.spec(join_bins_kernel, nullptr, start_.get());
    spec.defines.push_back({"OSC_CPU_BATCH", batch});
    Launches launches;
    const std::size_t group =
        entries_.add(launches, {&call.first_device(), bins}, spec, fixed.join_group);
    launches.back()
        .buffer("entries", rows.value.get(), {0, rows.count * bins.size()}, Access::read)
        .buffer("joined", joined, bins, Access::overwrite)
        .buffer("totals", totals, bins, Access::overwrite)
        .buffer("lacking", lacking, {0, 1}, Access::update)
        .number("rows", rows.count)
        .number("bins", bins.size())
        .grid(divide_up(bins.size(), group == 1 ? batch : 1), group);
    launches.run();
  }

  EntryType entries_;
  std::size_t count_;
  bool commutative_;
  Start start_;
};

/// Those outside the range become `count`.
Array keys_of(Intermediates& made, const Argument& bins, std::size_t count, const Type& key) {
  return own_map("by_index", key,
                 text(key.name, " bin(", bins.type->name,
                      " bin, ulong count) { return min((ulong)bin, count); }"),
                 {made.flat(bins)}, {detail::argument(count)});
}

Argument first_of(Intermediates& made, const Argument& all, std::size_t count) {
  return detail::reading(count == all.shape->size() ? *all.array
                                                    : made.keep(all.array->slice(0, count, true)));
}

/// The values that have a bin, by bin, and the segments that those make.
using Binned = std::pair<Argument, detail::Segmentation>;

/// For more than a device can look up in: the values go through the sort.
Binned carry_into_bins(Intermediates& made, const Argument& bins, const Argument& values,
                       std::size_t count) {
  static const auto* const histogram =
      new Histogram<std::uint32_t>("uint bin(uint key) { return key; }");
  Vector<std::uint32_t> keys;
  array_of(keys) = keys_of(made, bins, count, detail::type_of<std::uint32_t>());
  const Vector<std::uint64_t> sizes = (*histogram)(keys, count);
  const detail::Segmentation segments(detail::argument(sizes), detail::Segmentation::From::sizes);
  const std::array sorted{made.result(detail::type_of<std::uint32_t>()), made.result(*values.type)};
  sort_pairs(sorted, made.last_use(std::move(array_of(keys))), made.flat(values));
  return {first_of(made, sorted[1], segments.elements()), segments};
}

Binned gather_into_bins(Intermediates& made, const Argument& bins, const Argument& values,
                        std::size_t count) {
  const Type& key = unsigned_for(count, true);
  const Type& position = unsigned_for(bins.shape->size());
  const graph::Shape all{.columns = bins.shape->size()};
  const Argument keys = made.last_use(keys_of(made, bins, count, key));
  const std::array sorted{made.result(key), made.result(position)};
  sort_pairs(sorted, keys, made.positions(all, position));

  const detail::Segmentation segments(
      made.last_use(own_map("by_index", detail::type_of<Index>(),
                            text(R"(
    Index offset(Index bin, global const )",
                                 key.name, R"(* bins, Index high) {
      Index low = 0;
      while (low < high) {
        const Index probe = (low + high) >> 1;
        if (bins[probe] < bin) low = probe + 1; else high = probe;
      }
      return low;
    })"),
                            {made.indices({.columns = count + 1})},
                            {detail::reading(*sorted[0].array), detail::argument(all.columns)})),
      detail::Segmentation::From::offsets);
  const Argument gathered = made.result(*values.type);
  detail::gather(gathered, made.container(values), first_of(made, sorted[1], segments.elements()));
  return {detail::reading(*gathered.array, true), segments};
}

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

void Reduction::run_by_index(Arguments outputs, Arguments arguments, std::size_t count) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    graph::fit_views(arguments.first(2));
    if (*arguments[0].shape != *arguments[1].shape) {
      graph::refuse(*function(),
                    text("there are ", to_string(*arguments[0].shape), " bins for ",
                         to_string(*arguments[1].shape), " values, but each value needs one"));
    }
    if (count >= static_cast<std::size_t>(INT64_MAX)) {
      graph::refuse(*function(), text("the number of bins cannot be ", static_cast<Index>(count)));
    }
    Distribution distribution;
    bool is_large = false;
    {
      const graph::Form form{.result_shape = Shape{.columns = count}, .unlisted = 1};
      graph::Call call = graph::check_call(function(), outputs, arguments, 2, 0, form);
      call.inputs[0].parameter.reset();
      skeletons::check_fold(call, options_.associative);
      distribution = call.distribution;
      if (skeletons::suits_tables(call)) {
        if (call.ranks != nullptr) graph::gather_arguments(call, outputs, form);
        return graph::submit(
            graph::make_recycled<skeletons::TablesNode>(std::move(call), is_commutative(),
                                                        start_.empty() ? nullptr : start_.data()),
            outputs);
      }
      is_large = skeletons::has_large_tables(call);
    }

    skeletons::Intermediates made;
    const auto [values, segments] =
        (is_large ? skeletons::carry_into_bins : skeletons::gather_into_bins)(made, arguments[0],
                                                                              arguments[1], count);
    const auto& gaps = tables_of(segments).gaps;
    if (gaps && start_.empty()) skeletons::refuse_empty(*function(), gaps->first);
    run_on_segments(outputs,
                    skeletons::all_of(skeletons::followed_by({values}, arguments.subspan(2))),
                    segments);
    skeletons::inherit(outputs, distribution);
  });
}

}  // namespace ossicle::detail
