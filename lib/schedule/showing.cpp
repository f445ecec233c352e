#include "schedule/showing.hpp"

#include "schedule/compute.hpp"

namespace ossicle::graph {

using detail::ArrayAccess;

void return_to_spans(Value& value) {
  Value& whole = value.whole();
  if (!is_open(whole) || whole.failure) return;
  compute_readers(whole);
  const std::byte* data = whole.on_host(whole.held(whole.storage.capacity()), Access::update);
  if (!whole.is_spread()) whole.readable = data;
}

void leave_shown_elements(const detail::Array& array) {
  auto& whole = const_cast<detail::Array&>(ArrayAccess::whole(array));
  Value* shown = ArrayAccess::value(whole);
  if (shown == nullptr || !is_on_show(*shown) || shown->failure) return;
  compute(*shown);
  std::shared_ptr<Value> copy = Value::make(whole.type(), whole.capacity(), shown->share);
  copy->storage.copy(shown->storage, shown->held(whole.shape().size()));
  ArrayAccess::replace(whole, std::move(copy), whole.shape());
}

}  // namespace ossicle::graph
