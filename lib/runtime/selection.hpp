#pragma once

#include <string_view>
#include <vector>

#include <ossicle/context.hpp>

namespace ossicle::runtime {

/// The devices that a context's list names, without opening them.
std::vector<DeviceInfo> describe_hardware(std::string_view list);

/// Why the default list is the one that begins with this device.
std::string reason_for_default(const DeviceInfo& first);

}  // namespace ossicle::runtime
