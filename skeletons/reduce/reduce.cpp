#include <ossicle/reduce.hpp>

#include "graph/exchange.hpp"
#include "graph/execute.hpp"
#include "graph/extras.hpp"
#include "reduce/lines.hpp"
#include "reduce/totals.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

/// Each pass's totals are the next one's input: first many on each device, then one on each, then
/// one in all.
std::shared_ptr<graph::Value> fold_parts(const graph::Call& call, graph::Operand input,
                                         storage::Partition parts, Folding folding) {
  for (;; folding.one_a_part = true) {
    const graph::Pipeline pipeline(call, input);
    Totals totals = fold_pass(call, *input.type, pipeline, parts, folding);
    pipeline.commit();
    const std::size_t count = totals.parts.back().range.end;
    input.value = totals.value;
    if (count == 1) {
      if (!folding.one_a_part)
        build_fold_pass(call, *input.type, {call, input}, totals.parts, folding);
      return input.value;
    }
    parts = totals.parts;
    if (count == parts.size()) parts = {{parts[0].device, {0, count}}};
  }
}

/// On a cluster, every rank then folds the ranks' totals, so that each has the result.
std::shared_ptr<graph::Value> reduce(const graph::Call& call, Folding folding) {
  graph::Operand input = call.inputs[0];
  folding.partial = call.ranks != nullptr;
  input.value = call.partition.empty() ? nullptr : fold_parts(call, input, call.partition, folding);
  if (call.ranks == nullptr) return input.value;

  const graph::Entries totals =
      graph::element_from_each(call, input.value.get(), 0, input.type->size);
  input.value = totals.value;
  folding.partial = false;
  folding.one_a_part = true;
  folding.on_every_rank = true;
  input.value = fold_parts(call, input, {{&(*call.devices)[0], {0, totals.count}}}, folding);
  graph::make_unanimous(call, *input.value);
  return input.value;
}

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

Reduction::Reduction(const Source& source, const Type& type, const void* start,
                     ReduceOptions options)
    : Skeleton(skeletons::folding_function("Reduce", source, type)), options_(options) {
  const auto* bytes = static_cast<const std::byte*>(start);
  if (start != nullptr) start_.assign(bytes, bytes + type.size);
}

bool Reduction::is_commutative() const {
  return options_.commutative || function()->common().commutative;
}

Array Reduction::run(Arguments arguments) const {
  constexpr Shape one{1, 1, 1, 1};
  Array result(*arguments[0].type, Shape::empty(1));
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    graph::Call call = graph::bind(function(), {}, arguments, 1, options_.work_group_size);
    skeletons::check_fold(call, options_.associative);
    if (call.shape.size() == 0) {
      if (start_.empty())
        graph::refuse(*function(), "the input is empty, and there is no start value");
      result.reset(one);
      return result.fill(0, start_.data());
    }
    graph::Execution execution(call, {});
    const skeletons::Start start(*function(), start_.empty() ? nullptr : start_.data());
    ArrayAccess::replace(result, skeletons::reduce(call, {is_commutative(), start.get()}), one);
    execution.end();
  });
  return result;
}

void Reduction::run_on(Lines lines, Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const Shape& matrix = *arguments[0].shape;
    const Shape shape{.columns = lines == Lines::rows ? matrix.rows : matrix.columns};
    if (matrix.size() == 0 && shape.size() > 0 && start_.empty()) {
      graph::refuse(*function(),
                    text("the ", lines == Lines::rows ? "rows" : "columns", " of a ",
                         to_string(matrix), " matrix are empty, and there is no start value"));
    }
    graph::Call call = graph::bind(function(), outputs, arguments, 1, options_.work_group_size,
                                   {.result_shape = shape});
    skeletons::check_fold(call, options_.associative);
    graph::Execution execution(call, outputs);
    graph::Value* result = execution.results()[0];
    if (matrix.size() > 0) {
      const skeletons::Start start(*function(), start_.empty() ? nullptr : start_.data());
      skeletons::fold_lines(call, lines, {is_commutative(), start.get()}, *result);
    } else if (shape.size() > 0) {
      const Range own = result->held(shape.size());
      std::byte* totals = result->on_host(own, graph::Access::overwrite);
      for (std::size_t k = 0; k < own.size(); ++k) totals = std::ranges::copy(start_, totals).out;
    }
    execution.end();
  });
}

}  // namespace ossicle::detail
