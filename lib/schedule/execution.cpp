#include "schedule/execution.hpp"

#include <ossicle/error.hpp>

#include "runtime/ranks.hpp"
#include "schedule/compute.hpp"
#include "schedule/showing.hpp"
#include "schedule/spread.hpp"
#include "support/log.hpp"

namespace ossicle::graph {

using detail::ArrayAccess;

namespace {

bool is_fixed(const Value* value) { return value != nullptr && value->is_fixed(); }

/// Whether a result of this shape must go to the output's present memory, which a span shows.
bool stays_open(const Call& call, const Argument& output, const Shape& shape) {
  const Value* old = ArrayAccess::value(*output.array);
  return old != nullptr && is_open(*old) && !old->failure &&
         ArrayAccess::has_shape(*output.array, shape) && old->share == call.share_of(shape);
}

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
         (extra.value->whole().storage.capacity() > extra.shape.size() || extra.value->is_shared());
}

/// Lets the call read a copy, and so the old contents of what it also writes.
void separate(std::shared_ptr<Value>& read, const Type& type, std::size_t size) {
  if (size == 0) return;
  std::shared_ptr<Value> copy = Value::make(type, size, read->share, read->storage.image());
  compute(*read);
  copy->storage.copy(read->storage, read->held(size));
  read = std::move(copy);
}

/// Ends the writing of a slice or of borrowed memory, or of any container through a copy.
void assign(Value& target, const std::shared_ptr<Value>& elements, std::size_t size) {
  if (elements) target.storage.copy(elements->storage, target.held(size));
  target.loan ? target.return_loan(true) : target.close_host_access();
  return_to_spans(target);
}

}  // namespace

Execution::Execution(Call& call, Arguments outputs, Node* node) : call_(call), outputs_(outputs) {
  const bool in_place = node != nullptr && node->pattern.in_place;
  finds_sizes_ = node != nullptr && node->pattern.finds_sizes;
  spreads_ = node == nullptr || node->pattern.role != Role::fold;
  for (const Argument& output : outputs) {
    // The old contents will not be read again, so they need not be stored on the way.
    if (Value* old = ArrayAccess::value(*output.array)) {
      old->named &= !old->producer;
      if (old->base) compute_readers(*old);
      if (old->is_shared()) old->take_loan();
    }
  }
  if (node != nullptr) clear_the_way(*node);
  for_each_value(call, [&](Value& value) {
    if (node == nullptr && value.whole().producer) compute(value);
    if (value.loan) value.take_loan();
  });
  for (Operand& input : call.inputs) {
    // `iterate` passes its input on as the fields before, which the result must not overwrite.
    const auto reuses_input = [&](const Argument& output) {
      return !in_place && stays_open(call, output, call.result_shape) &&
             ArrayAccess::value(*output.array) == input.value.get();
    };
    if (input.value && (is_overwritten(*input.value, call, outputs) ||
                        std::ranges::any_of(outputs, reuses_input))) {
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
    compute_readers(extra.origin ? *extra.origin : *extra.value);
    const detail::Placement& placement = extra.target->placement();
    if (placement.chosen && placement.distribution.kind() == Distribution::Kind::copy)
      make_copies(extra);
  }
  const std::optional<Share> share = spreads_ ? call.share_of(call.result_shape) : std::nullopt;
  for (const Argument& output : outputs) {
    Value* old = ArrayAccess::value(*output.array);
    const auto is_old = [&](const auto& argument) { return argument.value.get() == old; };
    const auto is_slice_of_old = [&](const auto& argument) {
      return argument.value && argument.value->base.get() == old;
    };
    const bool reuse = old != nullptr && !finds_sizes_ &&
                       ArrayAccess::has_shape(*output.array, call.result_shape) &&
                       old->share == share && old->can_overwrite() &&
                       std::ranges::none_of(call.extras, is_old) &&
                       std::ranges::none_of(call.extras, is_slice_of_old) &&
                       std::ranges::none_of(call.inputs, is_slice_of_old) &&
                       (in_place || std::ranges::none_of(call.inputs, is_old));
    fresh_.push_back(reuse          ? nullptr
                     : finds_sizes_ ? Value::unsized(*output.type)
                                    : Value::make(*output.type, call.result_shape.size(), share));
    results_.push_back(reuse ? old : fresh_.back().get());
    shapes_.push_back(call.result_shape);
  }
  watch_targets();
}

void Execution::watch_targets() {
  const auto watch = [&](const std::shared_ptr<Value>& value) {
    if (value && !value->producer && !value->loan)
      watched_.emplace_back(value, value->storage.writes());
  };
  for (const Argument& output : outputs_) watch(ArrayAccess::share(*output.array));
  for (const Extra& extra : call_.extras) {
    if (extra.target != nullptr) watch(extra.value);
  }
}

void Execution::set_result(std::size_t output, std::shared_ptr<Value> value, const Shape& shape) {
  check_resizable(call_, outputs_[output], shape);
  results_[output] = value.get();
  const bool is_old = value.get() == ArrayAccess::value(*outputs_[output].array);
  fresh_[output] =
      is_old && ArrayAccess::has_shape(*outputs_[output].array, shape) ? nullptr : std::move(value);
  shapes_[output] = shape;
}

void Execution::make_copies(Extra& extra) {
  const detail::Combiner* combiner = combiner_of(extra.target->placement().distribution);
  if (extra.origin) {
    // This rank's copies are combined into a container that stands in for the user's.
    detail::Array& total = totals_.emplace_back(*extra.type, Shape::empty(extra.shape.rank));
    ArrayAccess::replace(total, extra.value, extra.shape);
    total.distribute(extra.target->placement().distribution);
    if (combiner != nullptr && call_.ranks->rank() > 0) total.fill(0, combiner->identity());
    extra.target = &total;
  }
  extra.copies.resize(call_.devices->size());
  for (std::size_t k = 1; k < call_.partition.size(); ++k) {
    detail::Array copy(*extra.type, extra.shape);
    copy.fill(0, combiner->identity());
    extra.copies[call_.partition[k].device->index()] = ArrayAccess::value(copy);
    copies_.emplace_back(extra.target, std::move(copy));
  }
}

void Execution::combine_copies() {
  const runtime::DeviceSet::Apart apart(*call_.devices);
  for (auto& [total, copy] : std::exchange(copies_, {})) {
    try {
      combiner_of(total->placement().distribution)->combine(*total, copy);
      compute(*ArrayAccess::value(*total));
    } catch (const Error&) {
      ArrayAccess::value(*total)->whole().lose(*call_.devices);
      throw;
    }
  }
}

// No container changes unless every rank gets through the last meeting.
void Execution::return_to_ranks() {
  combine_copies();
  for (Extra& extra : call_.extras) {
    if (!extra.origin) continue;
    if (!extra.value->is_spread()) {
      extra.value = ArrayAccess::share(*extra.target);
      compute(*extra.value);
      combine_ranks(call_, extra, combiner_of(extra.target->placement().distribution));
    }
    extra.value = elements_for(call_, *extra.origin, *extra.value, *extra.type);
  }
  for (std::size_t k = 0; k < outputs_.size(); ++k) {
    const Value* old = ArrayAccess::value(*outputs_[k].array);
    if (is_fixed(old) && fresh_[k])
      fresh_[k] = elements_for(call_, *old, *fresh_[k], *outputs_[k].type);
  }
  call_.ranks->conclude();
  for (const Extra& extra : call_.extras) {
    if (extra.origin) assign(*extra.origin, extra.value, extra.shape.size());
  }
}

void Execution::return_open_values() {
  for_each_value(call_, return_to_spans);
  for (const auto& watched : watched_) return_to_spans(*watched.first);
}

void Execution::end() {
  for (std::size_t k = 0; finds_sizes_ && k < outputs_.size(); ++k) {
    const std::size_t size = fresh_[k]->size;
    set_result(k, size > 0 ? fresh_[k] : nullptr, {.columns = size});
  }
  if (call_.ranks != nullptr) return_to_ranks();
  return_open_values();
  for (std::size_t k = 0; k < outputs_.size(); ++k) {
    detail::Array& target = *outputs_[k].target;
    Value* old = ArrayAccess::value(target);
    if (is_fixed(old) || stays_open(call_, outputs_[k], shapes_[k])) {
      assign(*old, fresh_[k], shapes_[k].size());
    } else if (fresh_[k] || results_[k] == nullptr) {
      ArrayAccess::replace(target, std::move(fresh_[k]), shapes_[k]);
    }
    if (spreads_) ArrayAccess::inherit(target, call_.distribution);
  }
  for (const Extra& extra : call_.extras) {
    if (extra.value && extra.value->loan) extra.value->return_loan(extra.target != nullptr);
  }
  for (const Operand& input : call_.inputs) {
    if (input.value && input.value->loan) input.value->return_loan(false);
  }
  ended_ = true;
  combine_copies();
}

// After a failure, no command may still be reading the caller's memory.
Execution::~Execution() {
  if (ended_) return;
  try {
    for (const auto& [value, writes] : watched_) {
      if (value->storage.writes() == writes || value->whole().failure) continue;
      value->whole().failure = std::make_exception_ptr(
          Error(text("the contents are lost: ", call_.function->description(),
                     " failed while it was writing them")));
      value->close_host_access();
    }
    runtime::wait_for(call_.devices->pending_work());
    return_open_values();
  } catch (const Error& error) {
    log("after a failed call: ", error.what());
  }
}

}  // namespace ossicle::graph
