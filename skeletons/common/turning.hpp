#pragma once

#include "launch/launch.hpp"

namespace ossicle::skeletons {

/// Runs a hook that reads transposed views, whose elements pass through tiles in local memory.
/// Returns false, having run nothing, if it has none, or if tiles do not suit it. `run` gets the
/// launches, and the hook that has their folds.
bool run_turning(const graph::Call& call, const graph::Pipeline& hook,
                 const storage::Partition& parts,
                 void (*run)(graph::Launches&, const graph::Pipeline&));

}  // namespace ossicle::skeletons
