#pragma once

#include <ossicle/error.hpp>

#include "graph/call.hpp"

namespace ossicle::graph {

/// For a kernel that the driver has not built or launched: throws ArgumentError if the call is past
/// one of the device's limits on arguments. Some drivers take more than they promise, so these
/// limits refuse nothing beforehand.
void blame_arguments(const Call& call, const runtime::Device& device, const DeviceError& error);

}  // namespace ossicle::graph
