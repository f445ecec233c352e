#pragma once

#include "schedule/draft.hpp"

namespace ossicle::graph {

/// The calls that a group is there for, all of whose live results it stores.
using Ends = SmallVector<Node*>;

/// Adds to a draft for one call the consumers of its results, and the siblings that read what it
/// reads, if they would otherwise need a pass of their own and fit this one.
///
///   Scalar<float> a = sum(x), b = high(x), c = sum(square(x));   // planning a brings b and c
///
/// With `all_live`, every result that a container holds is needed now.
void add_companions(Draft& draft, Ends& ends, bool all_live);

}  // namespace ossicle::graph
