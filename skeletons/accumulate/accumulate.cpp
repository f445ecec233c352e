#include <ossicle/accumulate.hpp>

#include <ossicle/error.hpp>

#include "accumulate/burst.hpp"
#include "accumulate/frames.hpp"
#include "common/each.hpp"
#include "schedule/execution.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"
#include "value/spans.hpp"

namespace ossicle::detail {
namespace {

using graph::Call;
using graph::Extra;

/// Whether a frame can wait for others. If not, it is an ordinary Zip in place.
bool can_wait(const Call& call) {
  const auto is_exclusive = [](const Extra& extra) {
    return extra.target != nullptr || extra.kind == Extra::Kind::local ||
           extra.parameter->kind == graph::Parameter::Kind::constant;
  };
  const graph::Value* target = call.inputs[0].value.get();
  return call.function->is_pure() && std::ranges::none_of(call.extras, is_exclusive) &&
         call.shape.size() > 0 && !target->loan && !graph::is_open(*target);
}

}  // namespace

Accumulating::Accumulating(const Source& source, const Signature& signature,
                           AccumulateOptions options)
    : Skeleton(std::make_shared<graph::Function>("Accumulate", source, signature)),
      options_(options) {
  if (options.burst > skeletons::largest_burst) {
    graph::refuse(*function(), text("the burst is ", options.burst, " frames, but can be at most ",
                                    skeletons::largest_burst));
  }
}

void Accumulating::run(Arguments arguments) const {
  graph::together(graph::Talks::if_needed, [&] {
    const runtime::Lock lock;
    // The target is one argument for the caller, but both the output and the input of the call.
    Array& target = *arguments[0].target;
    const Argument output = writing(target, true);
    SmallVector<Argument> inputs(arguments.begin(), arguments.end());
    inputs[0] = reading(target);
    Call call = graph::bind(function(), {&output, 1}, {inputs.data(), inputs.size()}, 1, 0);
    const graph::Value* own = ArrayAccess::value(target);
    if (!can_wait(call) || own->share != call.share_of(call.shape)) {
      call.inputs.push_back({nullptr, function()->signature().inputs[1], 1, call.shape});
      return graph::submit(graph::make_recycled<skeletons::EachNode>(std::move(call)),
                           arguments.first(1));
    }
    // Without the target, the execution leaves the frames that wait for it alone.
    const std::shared_ptr<graph::Value> cells = std::move(call.inputs[0].value);
    try {
      graph::Execution execution(call, {});
      const bool alone = !call.devices->fusion() || runtime::exiting();
      skeletons::add_frame(*cells, call, alone ? 1 : options_.burst);
      execution.end();
    } catch (const Error&) {
      graph::postpone_failure(call, {&output, 1});
    }
    ArrayAccess::inherit(target, call.distribution);
  });
}

}  // namespace ossicle::detail
