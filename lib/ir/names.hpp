#pragma once

#include "ir/call.hpp"

namespace ossicle::graph {

/// For each parameter, the index of its argument: first those by position, then those from `arg`.
/// A name serves every parameter that has it, since a call's two functions may share one. Throws
/// ArgumentError. `position` is that of the first argument in the call, from 1.
SmallVector<std::size_t, 8> match_arguments(const Call& call,
                                            std::span<const Parameter* const> parameters,
                                            Arguments arguments, std::size_t position);

}  // namespace ossicle::graph
