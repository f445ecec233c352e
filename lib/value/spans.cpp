#include "value/spans.hpp"

namespace ossicle::graph {

void bequeath_to_spans(const std::shared_ptr<detail::HostAccess>& value) {
  for (detail::SpanCount* spans : {&value->reading_spans, &value->writing_spans}) {
    if (!spans->hold) continue;
    spans->hold->value = value;
    spans->hold.reset();
    spans->begun = false;
  }
}

}  // namespace ossicle::graph
