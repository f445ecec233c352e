#pragma once

#include "ir/group.hpp"

namespace ossicle::graph {

/// Lets a group's results take over the memory of inputs that nothing needs afterwards, where the
/// kernel reads each element before it writes that place. So `x = step(x)` works in place.
void find_donors(Group& group);

}  // namespace ossicle::graph
