#include "schedule/spread.hpp"

#include <ossicle/detail/combiner.hpp>

#include "ir/extras.hpp"
#include "ranks/exchange.hpp"
#include "schedule/compute.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using detail::ArrayAccess;

/// Has the elements that `share` says, or all. It asks other ranks only if it must.
std::shared_ptr<Value> copy_of(runtime::Ranks* ranks, Value& value, const Type& type,
                               std::size_t size, const std::optional<Share>& share) {
  if (!value.is_spread() || (share && value.share == share)) ranks = nullptr;
  if (ranks != nullptr) ranks->will_talk();
  compute(value);
  if (value.loan) value.take_loan();
  std::shared_ptr<Value> copy = Value::make(type, size, share, value.storage.image());
  const Range wanted = copy->held(size);
  fetch(ranks, copy.get(), std::array{Request{wanted, wanted.begin}}, {&value, value.held(size)});
  return copy;
}

void note(runtime::Ranks& ranks, const Value* value, const Shape& shape) {
  for (const std::size_t extent : {shape.planes, shape.rows, shape.columns}) ranks.note(extent);
  if (value == nullptr) return;
  ranks.note(value->storage.element_size());
  ranks.note(value->storage.place().begin);
  ranks.note(value->is_spread() ? value->whole().share->slabs : 0);
}

bool is_copied(const Extra& extra) {
  const detail::Placement& placement = extra.target->placement();
  return placement.chosen && placement.distribution.kind() == Distribution::Kind::copy;
}

/// The call writes a copy, unless the container is spread as the work is.
void gather_written(Call& call, Extra& extra) {
  if (!is_copied(extra) && extra.value->share == call.share_of(extra.shape)) return;
  call.ranks->will_talk();
  const auto same = std::ranges::find(call.extras, extra.value, &Extra::origin);
  std::shared_ptr<Value> copy =
      same != call.extras.end() ? same->value
      : is_copied(extra) ? whole_copy(call.ranks, *extra.value, *extra.type, extra.shape.size())
                         : spread_copy(call, *extra.value, *extra.type, extra.shape);
  extra.origin = std::exchange(extra.value, std::move(copy));
}

}  // namespace

void gather_arguments(Call& call, Arguments outputs, const Form& form) {
  runtime::Ranks& ranks = *call.ranks;
  ranks.note(call.function->identity());
  if (call.second) ranks.note(call.second->identity());
  note(ranks, nullptr, call.result_shape);
  for (const Operand& input : call.inputs) note(ranks, input.value.get(), input.shape);
  for (const Extra& extra : call.extras) {
    if (extra.kind == Extra::Kind::container &&
        (extra.target != nullptr || extra.parts || (extra.value && extra.value->is_spread()))) {
      note(ranks, extra.value.get(), extra.shape);
    }
  }
  for (const Argument& output : outputs) {
    const Value* value = ArrayAccess::value(*output.array);
    if (value != nullptr && value->is_fixed()) ranks.will_talk();
  }

  const auto gather = [&](auto& read, bool whole) {
    if (!read.value || !read.value->is_spread() || read.shape.size() == 0) return;
    if (whole) {
      read.value = whole_copy(&ranks, *read.value, *read.type, read.shape.size());
    } else if (read.value->share != call.share_of(read.shape)) {
      read.value = spread_copy(call, *read.value, *read.type, read.shape);
    }
  };
  for (std::size_t k = 0; k < call.inputs.size(); ++k) {
    gather(call.inputs[k], k >= form.first_whole_input);
  }
  for (Extra& extra : call.extras) {
    if (extra.target == nullptr) {
      gather(extra, !extra.parts);
    } else if (extra.shape.size() > 0) {
      gather_written(call, extra);
    }
  }
}

std::shared_ptr<Value> spread_copy(const Call& call, Value& value, const Type& type,
                                   const Shape& shape) {
  return copy_of(call.ranks, value, type, shape.size(), call.share_of(shape));
}

void carry_over(const Call& call, Value& old, Value& result, const Type& type) {
  if (&result == &old) return;
  const Shape& shape = call.result_shape;
  const auto spread = call.ranks != nullptr ? spread_copy(call, old, type, shape) : nullptr;
  result.storage.copy((spread ? *spread : old).storage, result.held(shape.size()));
}

std::shared_ptr<Value> whole_copy(runtime::Ranks* ranks, Value& value, const Type& type,
                                  std::size_t size) {
  return copy_of(ranks, value, type, size, std::nullopt);
}

// Each rank combines one block of all copies.
void combine_ranks(const Call& call, Extra& extra, const detail::Combiner* combiner) {
  const Share share = *call.share_of(extra.shape);
  const std::size_t size = extra.shape.size();
  if (call.shape.size() == 0) {
    // No rank has added anything to the contents, which the first one has.
    const Range contents{0, call.ranks->rank() == 0 ? size : 0};
    extra.value = fetched(call.ranks, *extra.type, size, share.own, {extra.value.get(), contents});
    extra.value->share = share;
    return;
  }
  const std::size_t width = share.own.size();
  const Entries blocks = range_from_each(call, extra.value.get(), *extra.type, size, share.own);
  extra.value = Value::make(*extra.type, size, share);
  if (width == 0) return;

  const runtime::DeviceSet::Apart apart(*call.devices);
  const auto block = [&](std::size_t rank) {
    detail::Array array(*extra.type, {.columns = width});
    ArrayAccess::value(array)->storage.copy(blocks.value->storage,
                                            {rank * width, (rank + 1) * width}, 0);
    return array;
  };
  detail::Array total = block(0);
  for (std::size_t r = 1; combiner != nullptr && r < blocks.count; ++r) {
    combiner->combine(total, block(r));
    compute(*ArrayAccess::value(total));
  }
  extra.value->storage.copy(ArrayAccess::value(total)->storage, {0, width}, share.own.begin);
}

std::shared_ptr<Value> elements_for(const Call& call, const Value& target, Value& spread,
                                    const Type& type) {
  const std::size_t size = spread.storage.capacity();
  return fetched(call.ranks, type, size, target.held(size), {&spread, spread.held(size)});
}

}  // namespace ossicle::graph
