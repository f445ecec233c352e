#include <ossicle/histogram.hpp>

#include "common/checks.hpp"
#include "common/tiling.hpp"
#include "embedded/histogram_floats_cl.hpp"
#include "embedded/histogram_totals_cl.hpp"
#include "graph/execute.hpp"
#include "graph/extras.hpp"
#include "histogram/binning.hpp"
#include "runtime/process.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

using graph::Access;

constexpr graph::KernelFile totals_kernel{
    "osc_totals", {&embedded::histogram_floats_cl, &embedded::histogram_totals_cl}};
constexpr std::size_t totals_group = 64;

std::size_t bin_count(const graph::Function& function, const Argument& bins) {
  std::uint32_t count = 0;
  if (!convert_number(bins.type->number, bins.value, Number::u32, &count)) {
    graph::refuse(function,
                  text("the number of bins is ", number_text(bins.type->number, bins.value),
                       ", but must be a whole number from 0 to 2^32 - 1"));
  }
  return count;
}

void add_up(const graph::Call& call, const skeletons::Tables& tables, graph::Value& result) {
  // Without the user's function, one kernel serves every Histogram.
  static const auto* const nothing = new auto(std::make_shared<const graph::Function>("Histogram"));
  graph::Call plain;
  plain.function = *nothing;
  plain.devices = call.devices;
  plain.inputs.push_back({nullptr, &type_of<std::uint32_t>(), std::nullopt});

  const storage::Part all{call.partition[0].device, {0, call.result_shape.size()}};
  graph::Launches launches;
  const std::size_t group =
      skeletons::add_grouped(launches, all,
                             {&totals_kernel,
                              &plain,
                              nullptr,
                              1,
                              {{"OSC_ROUNDING", tables.format.rounding ? 1U : 0U},
                               {"OSC_FRACTION", tables.format.fraction}}},
                             totals_group);
  tables.bind(launches.back(), {0, tables.count}, Access::read)
      .number(tables.count)
      .buffer(&result, all.range, Access::overwrite)
      .grid(divide_up(all.range.size(), group), group);
  launches.run();
}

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
  const runtime::Lock lock;
  const std::size_t count = bin_count(*function(), bins);
  const Arguments outputs(&output, 1);
  graph::Call call = graph::bind(function(), outputs, arguments, inputs, 0,
                                 {.result_shape = Shape{1, 1, 1, count}, .unlisted = 1});
  skeletons::refuse_work_items(*function());
  graph::Execution execution(call, outputs);
  graph::Value* result = execution.results()[0];
  if (count > 0 && call.shape.size() > 0) {
    add_up(call, skeletons::fill_tables(call, count, options_.repeatable), *result);
  } else if (count > 0) {
    std::fill_n(result->on_host({0, count}, Access::overwrite), count * output.type->size,
                std::byte{});
    result->close_host_access();
  }
  execution.end();
}

}  // namespace ossicle::detail
