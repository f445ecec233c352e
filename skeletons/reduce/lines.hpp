#pragma once

#include <ossicle/reduce.hpp>

#include "ir/node.hpp"

namespace ossicle::skeletons {

/// Folds each row or column of the call's input. `start` may be empty, unless the lines are.
std::shared_ptr<graph::Node> lines_node(graph::Call call, detail::Lines lines, bool commutative,
                                        std::span<const std::byte> start);

}  // namespace ossicle::skeletons
