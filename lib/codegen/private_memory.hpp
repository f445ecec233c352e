#pragma once

#include "codegen/description.hpp"
#include "runtime/kernel.hpp"

namespace ossicle::graph {

/// What the arrays and large elements of a kernel's functions may take.
runtime::PrivateBytes private_bytes(const Description& kernel);

}  // namespace ossicle::graph
