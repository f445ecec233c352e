#include <ossicle/stencil.hpp>

#include <ossicle/error.hpp>

#include "common/equality.hpp"
#include "ir/extras.hpp"
#include "schedule/chunks.hpp"
#include "schedule/execution.hpp"
#include "schedule/spread.hpp"
#include "schedule/submit.hpp"
#include "stencil/chains.hpp"
#include "stencil/trip.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using detail::Arguments;
using detail::ArrayAccess;
using graph::Call;
using graph::Function;
using graph::Value;

std::shared_ptr<const Function> stencil_function(const Source& source,
                                                 detail::Signature signature) {
  signature.reads = detail::Signature::Reads::windows;
  return std::make_shared<const Function>("Stencil", source, std::move(signature));
}

Call bind(const std::shared_ptr<const Function>& function, const Windows& windows,
          Arguments outputs, Arguments arguments, const graph::Form& form) {
  const std::size_t inputs = function->signature().inputs.size();
  for (const detail::Argument& input : arguments.first(inputs)) {
    if (input.array != nullptr) continue;
    graph::refuse(*function, "indices(...) cannot be an input; the function can call position(w)");
  }
  Call call = graph::bind(function, outputs, arguments, inputs, windows.work_group_size(), form);
  const int offsets = function->common().reads.rank;
  if (offsets != 0 && offsets != call.shape.rank) {
    graph::refuse(*function, text("the function reads with ", count_of(offsets, "offset"), ", but ",
                                  graph::describe(arguments[0]), " needs ", call.shape.rank));
  }
  return call;
}

class StencilNode final : public WindowNode {
 public:
  StencilNode(Call&& bound, const Windows& windows)
      : WindowNode(std::move(bound), {.link = graph::Link::window, .has_store_hook = true}),
        stepper_(call, windows, false) {}

  graph::Loads loads(std::size_t /*input*/) const override { return stepper_.loads(); }
  const char* refuses(std::size_t /*input*/, const graph::Producers& producers) const override {
    return stepper_.refuses(producers);
  }
  bool takes_folds(const graph::FoldDemands& demands) const override {
    return stepper_.takes_folds(demands);
  }

  graph::Splitting splitting() const override {
    return {.unit = graph::Splitting::Unit::slab,
            .needs_stored_inputs = window().border == Border::wrap};
  }

  const Window& window() const override { return stepper_.window(); }
  std::span<const graph::Extra> constants() const override { return stepper_.fills(); }
  bool takes_chain(std::span<Node* const> members) const override {
    return can_chain_windows(call, members);
  }

  void talk(const graph::Group& /*group*/) override {
    if (call.shape.size() > 0) stepper_.connect(0, 0);
  }

  void run(graph::Group& group) override {
    if (call.partition.empty()) return;
    if (group.is_chain) return run_window_chain(call, group.load);
    stepper_.pass({call.inputs.data(), call.inputs.size()}, group.load, group.store, 1);
  }

 private:
  Stepper stepper_;
};

void check_fields(const Call& call, std::size_t fields) {
  for (const graph::Operand& field : std::span(call.inputs.data(), fields)) {
    int uses = 0;
    graph::for_each_value(call, [&](const Value& value) {
      uses += field.value && field.value->overlaps(value) ? 1 : 0;
    });
    if (uses <= 1) continue;
    graph::refuse(
        *call.function,
        "a container that iterate advances cannot also be another argument, even in part");
  }
}

/// Two values for each field, which take turns as input and output. At first the input is the
/// container's own.
class Fields {
 public:
  Fields(const Call& call, std::size_t count) : call_(call), inputs_(call.inputs), spares_(count) {
    for (graph::Operand& field : std::span(inputs_.data(), count)) {
      if (field.value->share == call.share_of(call.shape)) continue;
      field.value = graph::spread_copy(call, *field.value, *field.type, call.shape);
    }
  }

  void advance(Stepper& stepper, std::size_t steps) {
    const std::size_t most =
        std::max(stepper.most_steps(), most_steps_of_trip(call_, stepper, spares_.size()));
    try {
      for (std::size_t now = 0; steps > 0; steps -= now) {
        now = std::min(steps, most);
        pass(stepper, now);
      }
    } catch (const Error&) {
      for (Value* value : overwritten_) {
        if (!value->loan && !value->whole().failure) value->whole().lose(*call_.devices);
      }
      throw;
    }
  }

  const std::shared_ptr<Value>& latest(std::size_t field) const { return inputs_[field].value; }

  /// What the last pass read, in memory that the result will not replace.
  std::shared_ptr<Value> previous(std::size_t field) const {
    if (!spares_[field]->loan && !spares_[field]->base) return spares_[field];
    std::shared_ptr<Value> copy = fresh(field);
    copy->storage.copy(spares_[field]->storage, {0, call_.shape.size()});
    return copy;
  }

 private:
  std::shared_ptr<Value> fresh(std::size_t field) const {
    return Value::make(*inputs_[field].type, call_.shape.size(), call_.share_of(call_.shape));
  }

  void pass(Stepper& stepper, std::size_t steps) {
    SmallVector<Value*> outputs;
    for (std::size_t k = 0; k < spares_.size(); ++k) {
      if (!spares_[k] || !spares_[k]->can_overwrite()) spares_[k] = fresh(k);
      Value* output = outputs.emplace_back(spares_[k].get());
      if (output->whole().is_owned() && std::ranges::count(overwritten_, output) == 0)
        overwritten_.push_back(output);
    }
    const std::span inputs(inputs_.data(), inputs_.size());
    const std::span<Value* const> results(outputs.data(), outputs.size());
    if (steps > stepper.most_steps()) {
      make_trip(call_, stepper, inputs, results, steps);
    } else {
      stepper.pass(inputs, loading_late(inputs), graph::Pipeline::storing(results), steps);
    }
    for (std::size_t k = 0; k < spares_.size(); ++k) std::swap(inputs_[k].value, spares_[k]);
  }

  const Call& call_;
  SmallVector<graph::Operand, 2> inputs_;
  SmallVector<std::shared_ptr<Value>> spares_;
  SmallVector<Value*> overwritten_;
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

Neighbourhoods::Neighbourhoods(const Source& source, Signature signature, Border border,
                               const std::optional<Reach>& reach,
                               std::span<const void* const> fills, std::size_t work_group_size)
    : Skeleton(skeletons::stencil_function(source, std::move(signature))),
      windows_(std::make_shared<skeletons::Windows>(*function(), border, reach, fills,
                                                    work_group_size)) {}

Reach Neighbourhoods::reach() const {
  const runtime::Lock lock;
  const skeletons::Margin margin = windows_->resolve(*function()).reach;
  const auto along = [&](std::size_t axis) {
    return Reach::Axis{static_cast<int>(margin.before[axis]), static_cast<int>(margin.after[axis])};
  };
  return {along(0), along(1), along(2)};
}

void Neighbourhoods::run(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    graph::Call call = skeletons::bind(function(), *windows_, outputs, arguments, {});
    graph::submit(graph::make_recycled<skeletons::StencilNode>(std::move(call), *windows_),
                  outputs);
  });
}

void Neighbourhoods::advance(Arguments fields, Arguments arguments, std::int64_t steps,
                             std::span<Array* const> before) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    if (steps < 0) graph::refuse(*function(), text("iterate cannot do ", steps, " steps"));
    if (runtime::Ranks* ranks = graph::current_ranks()) {
      ranks->note(text(steps, ' ', fields.size(), ' ', before.size()));
    }
    // The caller wrote two arguments where `bind` sees each field twice. The count may wrap around.
    graph::Call call = skeletons::bind(function(), *windows_, fields, arguments,
                                       {.unlisted = 2 - 2 * fields.size()});
    skeletons::check_fields(call, fields.size());
    if (steps == 0 || call.shape.size() == 0) {
      for (Array* earlier : before) earlier->reset(call.shape);
      return;
    }

    graph::Execution execution(call, fields);
    skeletons::Fields values(call, fields.size());
    skeletons::Stepper stepper(call, *windows_, true);
    const std::size_t last = before.empty() ? 0 : 1;
    const std::size_t first = static_cast<std::size_t>(steps) - last;
    graph::Splitting how{.unit = graph::Splitting::Unit::slab, .share = 3};
    for (const Argument& field : fields) how.scratch_bytes += call.shape.size() * field.type->size;
    graph::Chunks(call, how).run([&] {
      stepper.connect(fields.size(), divide_up(first, stepper.most_steps()) + last);
      values.advance(stepper, first);
      values.advance(stepper, last);
    });

    SmallVector<std::shared_ptr<graph::Value>> previous;
    for (std::size_t k = 0; k < fields.size(); ++k) {
      execution.set_result(k, values.latest(k), call.shape);
      if (!before.empty()) previous.push_back(values.previous(k));
    }
    execution.end();
    for (std::size_t k = 0; k < before.size(); ++k) {
      ArrayAccess::replace(*before[k], previous[k], call.shape);
      ArrayAccess::inherit(*before[k], call.distribution);
    }
  });
}

void Neighbourhoods::refuse_fill() const {
  graph::refuse(*function(),
                "there is a fill value, but only a constant border shows one. Add "
                "`.border = Border::constant`, or leave `.fill` out");
}

void Neighbourhoods::require_same_fills(std::span<const void* const> given,
                                        std::span<const void* const> defaults) const {
  const auto types = std::span(function()->signature().inputs).last(given.size());
  for (std::size_t k = 0; k < given.size(); ++k) {
    if (skeletons::differ_in_bits(*types[k], static_cast<const std::byte*>(given[k]),
                                  static_cast<const std::byte*>(defaults[k])))
      refuse_fill();
  }
}

void Neighbourhoods::check(const UntilOptions& options) const {
  if (options.every >= 1 && options.limit >= 0) return;
  graph::refuse(*function(),
                text("until needs `every` of at least 1 and `limit` of at least 0, but "
                     "they are ",
                     options.every, " and ", options.limit));
}

}  // namespace ossicle::detail
