#pragma once

#include "codegen/description.hpp"
#include "runtime/kernel.hpp"

namespace ossicle::graph {

/// The kernel with this description, for a call that gets the blame if it cannot be built. Only a
/// new one has its text generated.
runtime::Kernel& kernel_for(const Description& kernel, const Call& call, runtime::Device& device);

}  // namespace ossicle::graph
