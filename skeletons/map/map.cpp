#include <ossicle/map.hpp>

#include <bit>

#include "common/each.hpp"
#include "common/tiling.hpp"
#include "embedded/map_squares_cl.hpp"
#include "map/row_tables.hpp"
#include "schedule/submit.hpp"

namespace ossicle::skeletons {
namespace {

constexpr graph::KernelFile square_kernel{
    "osc_map", {&embedded::map_squares_cl}, {}, {"skipped_rows", "skipped_columns"}};

std::size_t square_side(std::size_t items) {
  return std::size_t{1} << (std::bit_width(items) - 1) / 2;
}

/// The whole groups along one axis, then the smaller one that is left; either may be empty.
std::array<Range, 2> whole_and_rest(std::size_t count, std::size_t side) {
  return {{{0, count - count % side}, {count - count % side, count}}};
}

void run_squares(const graph::Call& call, const graph::Pipeline& pipeline) {
  static const std::string* const item = graph::intern(
      "#undef OSC_ITEM\n"
      "#define OSC_ITEM (osc_item){(ulong3)(i / osc_columns, i % osc_columns, 0), "
      "(ulong3)(osc_count / osc_columns, osc_columns, 1), (ulong3)(OSC_SIDE, OSC_SIDE, 1)}\n");
  const std::size_t side = square_side(call.work_group_size);
  const graph::KernelSpec spec{.file = &square_kernel,
                               .call = &call,
                               .load = &pipeline,
                               .defines = {{"OSC_SIDE", side}},
                               .glue = item};
  graph::Launches launches;
  for (const storage::Part& part : call.partition) {
    for (const Range& rows : whole_and_rest(part.range.size() / call.shape.columns, side)) {
      for (const Range& columns : whole_and_rest(call.shape.columns, side)) {
        if (rows.empty() || columns.empty()) continue;
        add_grouped(launches, part, spec, call.work_group_size);
        launches.back()
            .number("skipped_rows", rows.begin)
            .number("skipped_columns", columns.begin)
            .grid({{divide_up(rows.size(), side), divide_up(columns.size(), side), 1},
                   {std::min(rows.size(), side), std::min(columns.size(), side), 1}});
      }
    }
  }
  launches.run();
}

struct SquaresNode final : EachNode {
  using EachNode::EachNode;

  void run(graph::Group& group) override { run_squares(call, group.load); }
  graph::Splitting splitting() const override { return {graph::Splitting::Unit::slab}; }
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

Elementwise::Elementwise(const char* skeleton, const Source& source, const Signature& signature,
                         MapOptions options)
    : Skeleton(std::make_shared<graph::Function>(skeleton, source, signature)), options_(options) {
  if (!options.square_groups) return;
  if (options.work_group_size == 0) {
    graph::refuse(*function(), "square_groups needs a work_group_size");
  }
  const std::size_t side = skeletons::square_side(options.work_group_size);
  options_.work_group_size = side * side;
}

void Elementwise::run(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::if_needed, [&] {
    const runtime::Lock lock;
    const std::size_t inputs = function()->signature().inputs.size();
    const auto is_positions = [](const Argument& input) {
      return input.kind == Argument::Kind::indices && input.shape->rank == 2;
    };
    if (options_.square_groups && std::ranges::none_of(arguments.first(inputs), is_positions)) {
      graph::refuse(*function(), "square_groups needs indices(rows, columns) as an input");
    }
    const auto restated = options_.work_group_size == 0
                              ? skeletons::with_row_views(function(), outputs, arguments)
                              : std::nullopt;
    const auto& called = restated ? restated->function : function();
    if (restated) arguments = {restated->arguments.data(), restated->arguments.size()};
    graph::Call call = graph::bind(called, outputs, arguments, called->signature().inputs.size(),
                                   options_.work_group_size, {.takes_unsized = true});
    graph::submit(options_.square_groups
                      ? graph::make_recycled<skeletons::SquaresNode>(std::move(call))
                      : graph::make_recycled<skeletons::EachNode>(std::move(call)),
                  outputs);
  });
}

}  // namespace ossicle::detail
