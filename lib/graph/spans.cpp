#include "graph/spans.hpp"

#include "graph/deferral.hpp"
#include "runtime/process.hpp"

namespace ossicle::detail {

/// It owns the value only once no container does, since until then the value owns it.
struct SpanCount::Hold {
  Hold() = default;
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() {
    if (!value) return;
    const runtime::Lock lock;
    value.reset();
  }

  std::shared_ptr<HostAccess> value;
};

std::shared_ptr<const void> Array::hold(bool writing) const {
  HostAccess* contents = is_slice() ? whole().contents_.get() : contents_.get();
  if (contents == nullptr) return nullptr;
  SpanCount& spans = writing ? contents->writing_spans : contents->reading_spans;
  if (!spans.begun.load(std::memory_order_acquire)) {
    const runtime::Lock lock;
    if (!spans.hold) spans.hold = std::make_shared<SpanCount::Hold>();
    spans.begun.store(true, std::memory_order_release);
  }
  return spans.hold;
}

}  // namespace ossicle::detail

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
  std::shared_ptr<Value> copy = Value::make(whole.type(), whole.capacity(), shown->share);
  copy->storage.copy(shown->storage, shown->held(whole.shape().size()));
  ArrayAccess::replace(whole, std::move(copy), whole.shape());
}

void bequeath_to_spans(const std::shared_ptr<detail::HostAccess>& value) {
  for (detail::SpanCount* spans : {&value->reading_spans, &value->writing_spans}) {
    if (!spans->hold) continue;
    spans->hold->value = value;
    spans->hold.reset();
    spans->begun = false;
  }
}

}  // namespace ossicle::graph
