#pragma once

#include "runtime/process.hpp"
#include "value/value.hpp"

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

}  // namespace ossicle::detail

// What a value owes to the HostSpans of its elements. All of it needs the Lock.
//
// The program may write through a mutable span at any time. Between calls, the host's copy of such
// a value is therefore its only current one and nothing is left to read it, so there is nothing to
// do when the span ends.
namespace ossicle::graph {

/// Whether a span from `write()` shows its elements. A loan has rules of its own.
inline bool is_open(const Value& value) {
  return value.whole().writing_spans.any() && !value.whole().loan;
}

/// Whether only spans from `read()` show its elements, which a call must then leave as they are.
inline bool is_on_show(const Value& value) {
  return value.whole().reading_spans.any() && !value.whole().loan && !is_open(value);
}

/// For a value that its container lets go of. It lives on for as long as its spans do.
void bequeath_to_spans(const std::shared_ptr<detail::HostAccess>& value);

}  // namespace ossicle::graph
