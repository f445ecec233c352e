#pragma once

#include "sort/plan.hpp"

namespace ossicle::skeletons::sorting {

/// For each part, how many of its records lie before some place in the result.
using Cut = std::vector<std::size_t>;

/// The cuts at the start of each of the job's parts and at the end of the last, for keys that are
/// sorted within each part. They rise and add up to their places whatever the comparator says.
///
/// Only about the square root of the keys travel, to each rank's first device: samples narrow each
/// cut down to a window in every part, and the keys in those settle it. It waits for the devices.
std::vector<Cut> find_cuts(const Job& job, Value* keys);

}  // namespace ossicle::skeletons::sorting
