#pragma once

#include "ir/call.hpp"

namespace ossicle::skeletons {

/// Takes the extras of `call`, as they are now, as the next frame for `cells`. Frames wait in the
/// node that updates it until they fill a burst; see `burst_size`. If it throws, the earlier frames
/// stand.
void add_frame(graph::Value& cells, const graph::Call& call, std::size_t wanted_burst);

}  // namespace ossicle::skeletons
