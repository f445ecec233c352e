#pragma once

#include "graph/call.hpp"

namespace ossicle::graph {

/// Throws ArgumentError with the function's description before the message.
[[noreturn]] void refuse(const Function& function, const std::string& message);

/// Such as `out(Vector<int>)`.
std::string describe(const Argument& argument);

/// Checks an extra argument against its parameter. `position` counts the call's arguments from 1.
Extra bind_extra(const Function& function, const Parameter& parameter, const Argument& argument,
                 std::size_t position);

}  // namespace ossicle::graph
