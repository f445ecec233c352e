#pragma once

#include "sort/plan.hpp"

namespace ossicle::skeletons::sorting {

/// Throws ArgumentError, with the first culprit, unless a stored input is in the job's order. It
/// waits for the devices. `what` is such as "the first input".
void require_sorted(const Job& job, const graph::Operand& keys, const char* what);

/// The same as a call of its own, which leaves each `out` among the extras as it was.
void require_sorted(const std::shared_ptr<const graph::Function>& function, bool descending,
                    const graph::Argument& keys, graph::Arguments extras, const char* what);

}  // namespace ossicle::skeletons::sorting
