#include <ossicle/reduce.hpp>

#include "common/folding.hpp"
#include "common/totals.hpp"
#include "ranks/exchange.hpp"
#include "reduce/lines.hpp"
#include "schedule/compute.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Value;

class TotalNode final : public graph::Node {
 public:
  TotalNode(graph::Call&& bound, bool commutative, const void* start)
      : Node(std::move(bound), {.role = graph::Role::fold, .talks = true}),
        commutative_(commutative),
        start_(*call.function, start) {
    if (call.is_unsized && start == nullptr)
      found_ = Value::make(detail::type_of<std::uint32_t>(), 1);
  }

  void run(graph::Group& group) override {
    if (group.source == nullptr) return run_folds(group.load, call.partition);
    const graph::Condensed rows = group.source->condense(group.condensing, true);
    const Type* type = call.inputs[0].type;
    graph::Pipeline hook;
    hook.folds.push_back(
        {hook.add_leaf({rows.value.get(), type}), &call, type, folding(), outputs[0]});
    run_folds(hook, rows.parts);
  }

  graph::Splitting splitting() const override {
    return {.unit = graph::Splitting::Unit::element, .share = 4};
  }

  // On a cluster, other ranks have totals too, so the start value must wait.
  graph::Folding folding() const override {
    return {commutative_, call.ranks == nullptr ? start_.get() : nullptr, found_.get()};
  }

  // Every rank folds the ranks' totals, so that each has the result.
  void meet() override {
    const Type& type = *call.inputs[0].type;
    Value& total = *outputs[0];
    const graph::Entries totals =
        graph::element_from_each(call, call.partition.empty() ? nullptr : &total, 0, type.size);
    graph::Pipeline hook({.columns = totals.count});
    hook.folds.push_back({hook.add_leaf({totals.value.get(), &type}),
                          &call,
                          &type,
                          {commutative_, start_.get()},
                          &total});
    fold_on_every_rank(hook, {&(*call.devices)[0], {0, totals.count}});
    graph::make_unanimous(call, total);
  }

  /// Without a start value, that takes running it, if the size of its input is not known.
  bool lacks_elements(Value& total) const {
    if (!found_) return false;
    graph::compute(total);
    std::uint32_t found = 0;
    found_->get(0, &found);
    return found == 0;
  }

 private:
  bool commutative_;
  Start start_;
  std::shared_ptr<Value> found_;
};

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
    graph::Call call = graph::bind(function(), {}, arguments, 1, options_.work_group_size,
                                   {.result_shape = one, .takes_unsized = true});
    skeletons::check_fold(call, options_.associative);
    const auto refuse = [&] {
      graph::refuse(*function(), "the input is empty, and there is no start value");
    };
    if (call.shape.size() == 0) {
      if (start_.empty()) refuse();
      result.reset(one);
      return result.fill(0, start_.data());
    }
    const auto node = graph::make_recycled<skeletons::TotalNode>(
        std::move(call), is_commutative(), start_.empty() ? nullptr : start_.data());
    graph::submit(node, std::array{writing(result, true)});
    if (node->lacks_elements(*ArrayAccess::value(result))) refuse();
  });
  return result;
}

void Reduction::run_on(Lines lines, Arguments outputs, Arguments arguments) const {
  graph::fit_views(arguments.first(1));
  if (const auto turned = arguments[0].view ? arguments[0].view->untransposed() : std::nullopt) {
    SmallVector<Argument> others(arguments.begin(), arguments.end());
    others[0] = *turned;
    return run_on(lines == Lines::rows ? Lines::columns : Lines::rows, outputs,
                  {others.data(), others.size()});
  }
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
    graph::submit(skeletons::lines_node(std::move(call), lines, is_commutative(), start_), outputs);
  });
}

}  // namespace ossicle::detail
