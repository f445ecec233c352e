#include "value/spans.hpp"

#include "runtime/process.hpp"

namespace ossicle::detail {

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
