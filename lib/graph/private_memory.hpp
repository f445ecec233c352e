#pragma once

#include "graph/launch.hpp"

namespace ossicle::graph {

/// What the arrays and large elements of a kernel's functions may take.
runtime::PrivateBytes private_bytes(const KernelSpec& spec, const runtime::Device& device);

}  // namespace ossicle::graph
