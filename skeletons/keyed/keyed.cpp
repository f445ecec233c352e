#include <ossicle/reduce.hpp>
#include <ossicle/scan.hpp>

#include "common/folding.hpp"
#include "keyed/keys.hpp"
#include "keyed/runs.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

graph::Call bind_keyed(const std::shared_ptr<const graph::Function>& function, Arguments outputs,
                       Arguments arguments, std::size_t work_group_size, const graph::Form& form) {
  graph::fit_views(arguments.first(2));
  if (*arguments[0].shape != *arguments[1].shape) {
    graph::refuse(*function, text("there are ", to_string(*arguments[0].shape), " keys, but ",
                                  to_string(*arguments[1].shape), " values"));
  }
  graph::Call call = graph::bind(function, outputs, arguments, 2, work_group_size, form);
  call.inputs[0].parameter.reset();
  return call;
}

/// With `reduces`, its results are the runs' keys and totals, and otherwise running totals.
class RunsNode final : public graph::Node {
 public:
  RunsNode(graph::Call&& bound, bool reduces, const std::string* comparison, bool commutative,
           const void* start)
      : Node(std::move(bound), {.finds_sizes = reduces, .talks = true}),
        comparison_(comparison),
        commutative_(commutative),
        start_(*call.function, start) {}

  graph::Loads loads(std::size_t /*input*/) const override { return graph::Loads::again; }
  std::size_t most_loaded_cost() const override {
    // A CPU loads the elements of short runs one by one.
    return call.first_device().wants_gpu_shapes() ? SIZE_MAX : 8;
  }

  graph::Splitting splitting() const override { return {graph::Splitting::Unit::element}; }

  void run(graph::Group& group) override {
    skeletons::Runs::Reduced reduced;
    if (call.shape.size() > 0) {
      skeletons::Runs runs(call, group.load, comparison_, commutative_, pattern.finds_sizes);
      if (!pattern.finds_sizes) return runs.scan(*group.results[0], start_.get());
      reduced = runs.reduce(start_.get());
    }
    if (!pattern.finds_sizes) return;
    group.results[0]->receive(reduced.keys, reduced.count);
    group.results[1]->receive(reduced.totals, reduced.count);
  }

 private:
  const std::string* comparison_;
  bool commutative_;
  skeletons::Start start_;
};

}  // namespace

void Reduction::run_by_key(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const std::string* comparison = skeletons::key_comparison(*function(), *arguments[0].type);
    graph::Call call = bind_keyed(function(), outputs, arguments, options_.work_group_size,
                                  {.result_shape = Shape::empty(1), .late_results = true});
    skeletons::check_fold(call, options_.associative);
    graph::submit(
        graph::make_recycled<RunsNode>(std::move(call), true, comparison, is_commutative(),
                                       start_.empty() ? nullptr : start_.data()),
        outputs);
  });
}

void Prefixes::run_by_key(Arguments outputs, Arguments arguments, const void* start) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const std::string* comparison = skeletons::key_comparison(*function(), *arguments[0].type);
    graph::Call call =
        bind_keyed(function(), outputs, arguments, 0, {.unlisted = start != nullptr ? 1U : 0U});
    skeletons::check_fold(call, options_.associative);
    graph::submit(graph::make_recycled<RunsNode>(std::move(call), false, comparison,
                                                 function()->common().commutative, start),
                  outputs);
  });
}

}  // namespace ossicle::detail
