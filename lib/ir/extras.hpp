#pragma once

#include "ir/call.hpp"

namespace ossicle::graph {

/// Such as `out(Vector<int>)`.
std::string describe(const Argument& argument);

/// Checks an extra argument against its parameter. `position` counts the call's arguments from 1.
Extra bind_extra(const Function& function, const Parameter& parameter, const Argument& argument,
                 std::size_t position);

}  // namespace ossicle::graph
