#pragma once

#include <ossicle/context.hpp>

#include "contest.hpp"

namespace bench {

/// Says which values the device has from the tuning file; empty if none.
std::string tuning_remark(const ossicle::DeviceInfo& device);

/// Replaces the peers with Ossicle's own trial, run as if there were no tuning file.
void race_shipped_values(Contest& contest, const ossicle::DeviceInfo& device);

}  // namespace bench
