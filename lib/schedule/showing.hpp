#pragma once

#include "value/array_access.hpp"
#include "value/spans.hpp"

// The steps that keep what spans show right, around a call.
namespace ossicle::graph {

/// Ends a use of a value that may be open: waits for the devices, and fetches what they wrote.
void return_to_spans(Value& value);

/// For a container or slice that a device is about to write. If it is on show, the container goes
/// on with a copy.
void leave_shown_elements(const detail::Array& array);

}  // namespace ossicle::graph
