#include <ossicle/reduce.hpp>
#include <ossicle/scan.hpp>

#include "graph/execute.hpp"
#include "graph/extras.hpp"
#include "keyed/keys.hpp"
#include "keyed/runs.hpp"
#include "reduce/totals.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

graph::Call bind_keyed(const std::shared_ptr<const graph::Function>& function, Arguments outputs,
                       Arguments arguments, std::size_t work_group_size, const graph::Form& form) {
  if (*arguments[0].shape != *arguments[1].shape) {
    graph::refuse(*function, text("there are ", to_string(*arguments[0].shape), " keys, but ",
                                  to_string(*arguments[1].shape), " values"));
  }
  graph::Call call = graph::bind(function, outputs, arguments, 2, work_group_size, form);
  call.inputs[0].parameter.reset();
  return call;
}

}  // namespace

void Reduction::run_by_key(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const std::string* comparison = skeletons::key_comparison(*function(), *arguments[0].type);
    graph::Call call = bind_keyed(function(), outputs, arguments, options_.work_group_size,
                                  {.result_shape = Shape::empty(1), .late_results = true});
    skeletons::check_fold(call, options_.associative);
    graph::Execution execution(call, outputs, graph::InPlace::unless_input);
    skeletons::Runs::Reduced runs;
    if (call.shape.size() > 0) {
      const skeletons::Start start(*function(), start_.empty() ? nullptr : start_.data());
      runs = skeletons::Runs(call, comparison, is_commutative(), true).reduce(start.get());
    }
    execution.set_result(0, runs.keys, {.columns = runs.count});
    execution.set_result(1, runs.totals, {.columns = runs.count});
    execution.end();
  });
}

void Prefixes::run_by_key(Arguments outputs, Arguments arguments, const void* start) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const std::string* comparison = skeletons::key_comparison(*function(), *arguments[0].type);
    graph::Call call =
        bind_keyed(function(), outputs, arguments, 0, {.unlisted = start != nullptr ? 1U : 0U});
    skeletons::check_fold(call, options_.associative);
    // A work-item also reads the element before its own.
    graph::Execution execution(call, outputs, graph::InPlace::unless_input);
    if (call.shape.size() > 0) {
      skeletons::Runs(call, comparison, function()->common().commutative, false)
          .scan(*execution.results()[0], skeletons::Start(*function(), start).get());
    }
    execution.end();
  });
}

}  // namespace ossicle::detail
