#pragma once

#include "graph/call.hpp"

namespace ossicle::skeletons {

/// The unsigned integer type of this size.
const Type& unsigned_of(std::size_t bytes);

/// Throws ArgumentError, with the first culprit, unless every index is from 0 to `size - 1`.
/// It waits for the devices, so it is called without the Lock.
void check_indices(const graph::Function& operation, const graph::Argument& indices,
                   std::size_t size);

/// The parts of the result, for a call that needs all of its first input for each of them. That
/// input is stored unless one device does everything.
storage::Partition result_parts(const graph::Call& call);

}  // namespace ossicle::skeletons
