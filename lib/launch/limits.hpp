#pragma once

#include <ossicle/error.hpp>

#include "ir/call.hpp"

namespace ossicle::graph {

/// A pointer and an offset.
inline constexpr std::size_t buffer_argument_bytes = 16;

/// For a kernel that the driver has not built or launched: throws ArgumentError if the call is past
/// one of the device's limits on `__constant` arguments. Some drivers take more than they promise,
/// so these limits refuse nothing beforehand.
void blame_arguments(const Call& call, const runtime::Device& device, const DeviceError& error);

/// Throws ArgumentError if the device has no room for this many bytes of arguments.
void check_argument_bytes(const Call& call, const runtime::Device& device, std::size_t bytes);

/// A bound for what a call's extras add to them.
std::size_t extra_bytes(const Call& call);

}  // namespace ossicle::graph
