#pragma once

#include "launch/kernels.hpp"

namespace ossicle::graph {

/// Builds new kernels, side by side where that can be faster. It lets go of the Lock meanwhile. If
/// several fail, it throws what building them in turn would.
void build_all(std::span<LazyKernel* const> kernels);

}  // namespace ossicle::graph
