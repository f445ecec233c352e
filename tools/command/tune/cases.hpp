#pragma once

#include "search.hpp"

namespace ossicle::command::tune {

/// The longest length that is tried on a device, unless the user gives one.
std::size_t usual_size(const DeviceInfo& device);

/// The skeletons that have workloads, the most widely used first.
std::vector<std::string> tunable_skeletons();

/// A skeleton's workloads at several lengths up to `size`, on the one device of the current
/// context. Each is set up when it is first needed. `others` are the values of other skeletons.
Cases cases_for(const std::string& skeleton, std::size_t size, const Values& others);

}  // namespace ossicle::command::tune
