#include "graph/execute.hpp"

#include <ossicle/error.hpp>

#include "graph/fusion.hpp"
#include "graph/pipeline.hpp"
#include "support/log.hpp"

namespace ossicle::graph {

using detail::ArrayAccess;

namespace {

/// Its elements must stay where they are, so a result cannot just replace its contents.
bool is_fixed(const Value* value) { return value != nullptr && (value->loan || value->base); }

/// Whether the call may change elements of `value` before it has read them. A result that replaces
/// the very same container is not such a case; it goes in place or to new storage.
bool is_overwritten(const Value& value, const Call& call, Arguments outputs) {
  const auto overlaps = [&](const Value* other) {
    return other != nullptr && other->overlaps(value);
  };
  return std::ranges::any_of(call.extras,
                             [&](const Extra& extra) {
                               return extra.target != nullptr && overlaps(extra.value.get());
                             }) ||
         std::ranges::any_of(outputs, [&](const Argument& output) {
           const Value* old = ArrayAccess::value(*output.array);
           return is_fixed(old) && old != &value && overlaps(old);
         });
}

/// A device's limit on `__constant` memory applies to the whole of a buffer.
bool needs_own_buffer(const Extra& extra) {
  return extra.parameter->kind == Parameter::Kind::constant &&
         extra.value->whole().storage.capacity() > extra.shape.size();
}

/// Lets the call read a copy, and so the old contents of what it also writes.
void separate(std::shared_ptr<Value>& read, const Type& type, std::size_t size) {
  if (size == 0) return;
  auto copy = std::make_shared<Value>(storage::Storage(type.size, size, read->storage.image()));
  compute(*read);
  copy->storage.copy(read->storage, {0, size});
  read = std::move(copy);
}

}  // namespace

Execution::Execution(Call& call, Arguments outputs, InPlace in_place)
    : call_(call), outputs_(outputs) {
  for (const Argument& output : outputs) {
    // The old contents will not be read again, so they need not be stored on the way.
    if (Value* old = ArrayAccess::value(*output.array)) {
      old->named &= !old->recipe;
      if (old->base) compute_readers(*old);
    }
  }
  store_unfusable(call);
  for_each_value(call, [](Value& value) {
    if (value.loan) value.take_loan();
  });
  for (Operand& input : call.inputs) {
    if (input.value && is_overwritten(*input.value, call, outputs)) {
      separate(input.value, *input.type, input.shape.size());
    }
  }
  for (Extra& extra : call.extras) {
    if (extra.kind == Extra::Kind::stored || extra.target != nullptr || !extra.value) continue;
    if (needs_own_buffer(extra) || is_overwritten(*extra.value, call, outputs)) {
      separate(extra.value, *extra.type, extra.shape.size());
    }
  }
  for (Extra& extra : call.extras) {
    if (extra.target == nullptr || !extra.value) continue;
    compute_readers(*extra.value);
    const detail::Placement& placement = extra.target->placement();
    if (placement.chosen && placement.distribution.kind() == Distribution::Kind::copy)
      make_copies(extra);
  }
  for (const Argument& output : outputs) {
    Value* old = ArrayAccess::value(*output.array);
    const auto is_old = [&](const auto& argument) { return argument.value.get() == old; };
    const auto is_slice_of_old = [&](const auto& argument) {
      return argument.value && argument.value->base.get() == old;
    };
    const bool reuse =
        old != nullptr && *output.shape == call.result_shape && can_overwrite(*old) &&
        std::ranges::none_of(call.extras, is_old) &&
        std::ranges::none_of(call.extras, is_slice_of_old) &&
        std::ranges::none_of(call.inputs, is_slice_of_old) &&
        (in_place == InPlace::even_if_input || std::ranges::none_of(call.inputs, is_old));
    fresh_.push_back(reuse ? nullptr : Value::make(*output.type, call.result_shape.size()));
    results_.push_back(reuse ? old : fresh_.back().get());
    shapes_.push_back(call.result_shape);
  }
}

void Execution::set_result(std::size_t output, std::shared_ptr<Value> value, const Shape& shape) {
  check_resizable(call_, outputs_[output], shape);
  results_[output] = value.get();
  const bool is_old = value.get() == ArrayAccess::value(*outputs_[output].array);
  fresh_[output] = is_old && shape == *outputs_[output].shape ? nullptr : std::move(value);
  shapes_[output] = shape;
}

void Execution::make_copies(Extra& extra) {
  const detail::Combiner* combiner = combiner_of(extra.target->placement().distribution);
  extra.copies.resize(call_.devices->size());
  for (std::size_t k = 1; k < call_.partition.size(); ++k) {
    detail::Array copy =
        combiner != nullptr ? detail::Array(*extra.type, extra.shape) : *extra.target;
    if (combiner != nullptr) copy.fill(0, combiner->identity());
    extra.copies[call_.partition[k].device->index()] = ArrayAccess::value(copy);
    copies_.emplace_back(extra.target, std::move(copy));
  }
}

void Execution::end() {
  for (std::size_t k = 0; k < outputs_.size(); ++k) {
    detail::Array& target = *outputs_[k].target;
    Value* old = ArrayAccess::value(target);
    if (is_fixed(old)) {
      if (fresh_[k]) old->storage.copy(fresh_[k]->storage, {0, shapes_[k].size()});
      old->loan ? old->return_loan(true) : old->close_host_access();
    } else if (fresh_[k] || results_[k] == nullptr) {
      ArrayAccess::replace(target, std::move(fresh_[k]), shapes_[k]);
    }
    ArrayAccess::inherit(target, call_.distribution);
  }
  for (const Extra& extra : call_.extras) {
    if (extra.value && extra.value->loan) extra.value->return_loan(extra.target != nullptr);
  }
  for (const Operand& input : call_.inputs) {
    if (input.value && input.value->loan) input.value->return_loan(false);
  }
  ended_ = true;
  for (auto& [total, copy] : copies_) {
    if (const auto* combiner = combiner_of(total->placement().distribution))
      combiner->combine(*total, copy);
  }
}

// After a failure, no command may still be reading the caller's memory.
Execution::~Execution() {
  if (ended_) return;
  try {
    runtime::wait_for(call_.devices->pending_work());
  } catch (const Error& error) {
    log("after a failed call: ", error.what());
  }
}

void submit_elementwise(Call call, Arguments outputs, Planner planner) {
  const char* reason = reason_to_run_now(call, outputs);
  if (reason == nullptr) {
    store_unfusable(call);
    return defer(std::move(call), planner, outputs);
  }
  log("not deferred: ", call.function->description(), ' ', reason);
  Execution execution(call, outputs);
  if (call.shape.size() > 0) {
    const Pipeline pipeline(call, execution.results(), Keep::worthwhile);
    planner(call, pipeline);
    pipeline.commit();
  }
  execution.end();
}

}  // namespace ossicle::graph
