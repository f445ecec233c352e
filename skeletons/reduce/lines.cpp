#include "reduce/lines.hpp"

#include "common/line_folder.hpp"
#include "common/rows.hpp"
#include "launch/conveyor.hpp"
#include "ranks/exchange.hpp"
#include "schedule/costs.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Call;
using graph::Pipeline;
using graph::Value;
using storage::Part;

/// Each device leaves one row of totals, and those are folded in turn.
void fold_columns(const Call& call, const storage::Partition& parts, const graph::Folding& how,
                  const Pipeline& load, Value& result) {
  const Type& type = *call.inputs[0].type;
  const std::size_t width = call.shape.columns;
  // The start value is for the last step, whose lines are whole.
  const auto fold = [&](const Pipeline& from, const SmallVector<LineJob>& some, Value& to,
                        bool whole) {
    fold_lines(call, false, {how.commutative, whole ? how.start : nullptr}, from, some,
               Pipeline::storing(&to));
  };
  const bool is_all = call.ranks == nullptr;
  if (is_all && parts.size() == 1) return fold(load, {{parts[0], width, {0, width}}}, result, true);

  std::shared_ptr<Value> totals;
  std::size_t rows = 0;
  const auto fold_rows = [&](const std::shared_ptr<Value>& from, std::size_t count, Range columns,
                             Value& to, bool whole) {
    const Part all{&call.first_device(), {0, count * columns.size()}};
    fold(Pipeline::loading({from, &type}), {{all, columns.size(), columns}}, to, whole);
  };
  // The rows of earlier chunks become one.
  graph::in_turn(parts, [&](const storage::Partition& some) {
    const std::size_t earlier = std::min<std::size_t>(rows, 1);
    const std::shared_ptr<Value> next = Value::make(type, (earlier + some.size()) * width);
    if (rows > 0) fold_rows(totals, rows, {0, width}, *next, false);
    totals = next;
    SmallVector<LineJob> jobs;
    rows = earlier;
    for (const Part& part : some) {
      jobs.push_back({part, width, Range{0, width}.moved(0, rows++ * width)});
    }
    if (totals) fold(load, jobs, *totals, false);
  });
  if (is_all) return fold_rows(totals, rows, {0, width}, result, true);

  // Each rank leaves one row too, and then folds its own columns of all ranks' rows.
  if (rows > 1) {
    std::shared_ptr<Value> row = Value::make(type, width);
    fold_rows(totals, rows, {0, width}, *row, false);
    totals = std::move(row);
  }
  const Range own = result.held(width);
  const graph::Entries all = graph::range_from_each(call, totals.get(), type, width, own);
  if (!own.empty()) fold_rows(all.value, all.count, own, result, true);
}

class LinesNode final : public RowNode {
 public:
  LinesNode(Call&& bound, bool rows, bool commutative, std::span<const std::byte> start)
      : RowNode(std::move(bound),
                {.link = rows ? graph::Link::row_fold : graph::Link::none,
                 .has_store_hook = rows,
                 .folds_lines = true,
                 .talks = !rows},
                commutative, start.empty() ? nullptr : start.data()) {
    if (call.shape.size() == 0) start_bytes_.assign(start.begin(), start.end());
  }

  std::size_t most_loaded_cost() const override {
    return call.first_device().wants_gpu_shapes() ? graph::expensive_on_gpu : SIZE_MAX;
  }

  void run(graph::Group& group) override {
    if (call.result_shape.size() == 0) return;
    if (group.is_chain) return run_chain(group.load);
    const bool rows = pattern.has_store_hook;
    if (call.shape.size() == 0) return fill(rows ? *group.store.sinks[0].value : *group.results[0]);

    const graph::Condensed condensed =
        group.source != nullptr ? group.source->condense(group.condensing, rows)
                                : graph::Condensed{nullptr, call.shape.columns, call.partition};
    if (condensed.value) group.load = Pipeline::loading({condensed.value, call.inputs[0].type});
    if (!rows) return fold_columns(call, condensed.parts, folding(), group.load, *group.results[0]);
    graph::in_turn(condensed.parts, [&, width = condensed.width](const storage::Partition& parts) {
      SmallVector<LineJob> jobs;
      for (const Part& part : parts) {
        jobs.push_back({part, width, {part.range.begin / width, part.range.end / width}});
      }
      fold_lines(call, true, folding(), group.load, jobs, group.store);
    });
  }

 private:
  void fill(Value& result) const {
    const Range own = result.held(call.result_shape.size());
    std::byte* totals = result.on_host(own, Access::overwrite);
    for (std::size_t k = 0; k < own.size(); ++k)
      totals = std::ranges::copy(start_bytes_, totals).out;
  }

  /// Kept only for empty lines.
  std::vector<std::byte> start_bytes_;
};

}  // namespace

std::shared_ptr<graph::Node> lines_node(Call call, detail::Lines lines, bool commutative,
                                        std::span<const std::byte> start) {
  return graph::make_recycled<LinesNode>(std::move(call), lines == detail::Lines::rows, commutative,
                                         start);
}

}  // namespace ossicle::skeletons
