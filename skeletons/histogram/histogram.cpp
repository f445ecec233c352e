#include <ossicle/histogram.hpp>

#include "common/checks.hpp"
#include "common/tiling.hpp"
#include "embedded/histogram_floats_cl.hpp"
#include "embedded/histogram_totals_cl.hpp"
#include "histogram/binning.hpp"
#include "ranks/exchange.hpp"
#include "schedule/submit.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

using graph::Access;

constexpr graph::KernelFile totals_kernel{
    "osc_totals",
    {&embedded::histogram_floats_cl, &embedded::histogram_totals_cl},
    {"tables", "result"},
    {"table_words", "digits", "words", "lowest", "count"}};
constexpr std::size_t totals_group = 64;
// Twins share a group's local memory, of which more bins would need all.
constexpr std::size_t most_bins_of_twins = 1024;
// About as many as a CPU fills side by side.
constexpr std::size_t most_tables = 64;

std::size_t bin_count(const graph::Function& function, const Argument& bins) {
  std::uint32_t count = 0;
  if (!convert_number(bins.type->number, bins.value, Number::u32, &count)) {
    graph::refuse(function,
                  text("the number of bins is ", number_text(bins.type->number, bins.value),
                       ", but must be a whole number from 0 to 2^32 - 1"));
  }
  return count;
}

/// Writes the totals of some bins to the range `written` of `to`: in the result's type, or as the
/// words of one table if they are `partial`.
void add_up(const graph::Call& call, const skeletons::Tables& tables, std::size_t bins,
            bool partial, graph::Value& to, Range written) {
  // Without the user's function, one kernel serves every Histogram.
  static const auto* const nothing = new auto(std::make_shared<const graph::Function>("Histogram"));
  graph::Call plain;
  plain.function = *nothing;
  plain.devices = call.devices;
  plain.inputs.push_back({nullptr, &type_of<std::uint32_t>(), std::nullopt});

  graph::Launches launches;
  const std::size_t group =
      skeletons::add_grouped(launches, {&call.first_device(), {0, bins}},
                             {&totals_kernel,
                              &plain,
                              nullptr,
                              1,
                              {{"OSC_ROUNDING", tables.format.rounding ? 1U : 0U},
                               {"OSC_FRACTION", tables.format.fraction},
                               {"OSC_PARTIAL", partial ? 1U : 0U}}},
                             totals_group);
  tables.format.describe_to(launches.back())
      .buffer("tables", tables.value.get(), tables.words_of({0, tables.count}), Access::read)
      .number("table_words", tables.table_words)
      .number("count", tables.count)
      .buffer("result", &to, written, Access::overwrite)
      .grid(divide_up(bins, group), group);
  launches.run();
}

/// Leaves one table for the `earlier` ones, and one for the `later`.
skeletons::Tables joined(const graph::Call& call, const skeletons::Tables& earlier,
                         const skeletons::Tables& later) {
  const skeletons::Format format = later.format.widened();
  const std::size_t bins = call.result_shape.size(), words = bins * format.words;
  const skeletons::Tables both{format, words, 2,
                               graph::Value::make(type_of<std::uint32_t>(), 2 * words)};
  add_up(call, earlier, bins, true, *both.value, both.words_of({0, 1}));
  add_up(call, later, bins, true, *both.value, both.words_of({1, 2}));
  return both;
}

/// Each rank adds its tables up to one, and gets the bins in `own` of all ranks' tables.
skeletons::Tables tables_of_ranks(const graph::Call& call, const skeletons::Tables& tables,
                                  Range own) {
  const skeletons::Format format = tables.format.widened();
  const Type& word = type_of<std::uint32_t>();
  const std::size_t bins = call.result_shape.size();
  const Range all{0, bins * format.words};
  const std::shared_ptr<graph::Value> table = graph::Value::make(word, all.end);
  if (tables.count > 0) add_up(call, tables, bins, true, *table, all);
  const graph::Entries each = graph::range_from_each(
      call, table.get(), word, all.end, {own.begin * format.words, own.end * format.words});
  return {format, own.size() * format.words, each.count, each.value};
}

class HistogramNode final : public graph::Node {
 public:
  HistogramNode(graph::Call&& bound, bool repeatable)
      : Node(std::move(bound), {.role = graph::Role::tally, .talks = true}),
        repeatable_(repeatable) {}

  graph::Loads loads(std::size_t /*input*/) const override {
    return skeletons::inspects_weights(call, repeatable_) ? graph::Loads::again
                                                          : graph::Loads::once;
  }

  bool is_twin_of(const Node& /*other*/) const override {
    return call.inputs.size() == 1 && call.result_shape.size() <= most_bins_of_twins;
  }

  graph::Splitting splitting() const override {
    return {.unit = graph::Splitting::Unit::element,
            .scratch_bytes = std::min(call.shape.size(), most_tables * call.result_shape.size()) *
                             sizeof(std::uint32_t),
            .has_whole_results = true};
  }

  void run(graph::Group& group) override {
    if (call.result_shape.size() == 0) return;
    if (call.shape.size() == 0) return clear(*group.results[0]);
    for (std::size_t k = 0; skeletons::Tables & tables : count(group)) {
      const graph::Call& own_call = call_of(group, k);
      graph::Value& result = *group.results[k++];
      const Range own = result.held(own_call.result_shape.size());
      if (call.ranks != nullptr) tables = tables_of_ranks(call, tables, own);
      if (!own.empty()) add_up(own_call, tables, own.size(), false, result, own);
    }
  }

 private:
  const graph::Call& call_of(const graph::Group& group, std::size_t k) const {
    return k == 0 ? call : group.twins[k - 1]->call;
  }

  SmallVector<skeletons::Tables, 1> count(const graph::Group& group) const {
    const skeletons::Format format = skeletons::format_for(call, group.load, repeatable_);
    skeletons::Folds folds(group.load);
    SmallVector<skeletons::Tables, 1> all;
    graph::in_turn(call.partition, [&](const storage::Partition& parts) {
      SmallVector<skeletons::Tables, 1> later = skeletons::fill_tables(group, format, parts, folds);
      for (std::size_t k = 0; k < all.size(); ++k)
        later[k] = joined(call_of(group, k), all[k], later[k]);
      all = std::move(later);
    });
    folds.finish();
    return all;
  }

  void clear(graph::Value& result) const {
    const Range own = result.held(call.result_shape.size());
    std::fill_n(result.on_host(own, Access::overwrite), own.size() * result_types[0]->size,
                std::byte{});
    result.close_host_access();
  }

  bool repeatable_;
};

}  // namespace

Binning::Binning(const Source& source, const Type& type, HistogramOptions options)
    : Skeleton(std::make_shared<const graph::Function>(
          "Histogram", source,
          Signature{
              .results = {&type_of<std::int64_t>()}, .inputs = {&type}, .any_integer = true})),
      options_(options) {
  skeletons::refuse_work_items(*function());
}

void Binning::run(const Argument& output, const Argument& bins, Arguments arguments,
                  std::size_t inputs) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const std::size_t count = bin_count(*function(), bins);
    const Arguments outputs(&output, 1);
    graph::Call call = graph::bind(function(), outputs, arguments, inputs, 0,
                                   {.result_shape = Shape{1, 1, 1, count}, .unlisted = 1});
    skeletons::refuse_work_items(*function());
    graph::submit(graph::make_recycled<HistogramNode>(std::move(call), options_.repeatable),
                  outputs);
  });
}

}  // namespace ossicle::detail
