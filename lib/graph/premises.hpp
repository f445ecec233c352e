#pragma once

#include "graph/launch.hpp"

namespace ossicle::graph {

/// For each record of a kernel, the groups of its function's premises that hold on a device, one
/// bit each. The kernel leaves out the checks that follow from them.
SmallVector<std::uint8_t, 24> premises_held(const KernelSpec& spec, const runtime::Device& device);

}  // namespace ossicle::graph
