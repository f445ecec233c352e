#pragma once

#include "graph/call.hpp"

namespace ossicle::graph {

/// Whether the user has a say in the work-items, so that no input can be fused in.
bool runs_item_by_item(const Call& call);

/// Why an elementwise call must run at once, or null if it can be deferred. Completes "it ...".
const char* reason_to_run_now(const Call& call, Arguments outputs);

/// The calls that compute a deferred value.
std::vector<const Call*> deferred_calls(const Value& value);

/// Computes a value if it is deferred. For the log, `reason` completes "the producer ... the
/// consumer".
void store(Value& value, const char* reason, const Call& consumer);

/// Stores the call's deferred extras, and the deferred inputs that cannot share its kernel. What is
/// left deferred below it fits one kernel.
void store_unfusable(const Call& call);

}  // namespace ossicle::graph
