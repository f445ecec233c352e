#pragma once

#include "runtime/kernel.hpp"

namespace ossicle::runtime {

/// How many of the kernel's work-items have room for their private memory on the stack of a
/// driver's thread. Throws ArgumentError if not even one has.
std::size_t items_on_a_stack(const KernelSource& source, const DeviceInfo& device);

}  // namespace ossicle::runtime
