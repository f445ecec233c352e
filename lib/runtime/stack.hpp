#pragma once

#include "runtime/kernel.hpp"

namespace ossicle::runtime {

/// How many work-items of a group have room for their private memory, which may be `on_a_stack` of
/// a driver's thread. Throws ArgumentError if not even one has.
std::size_t items_with_room(const KernelSource& source, const DeviceInfo& device, bool on_a_stack);

}  // namespace ossicle::runtime
