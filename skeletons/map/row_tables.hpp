#pragma once

#include "ir/call.hpp"

namespace ossicle::skeletons {

/// A call of another function that gives the same results.
struct Restated {
  std::shared_ptr<const graph::Function> function;
  SmallVector<graph::Argument> arguments;
};

/// Turns the extra Vectors that a function reads only as `total[p.y]` into `per_row(total)` inputs,
/// which the planner can see through. Throws as `bind` would for the call as it was written.
std::optional<Restated> with_row_views(const std::shared_ptr<const graph::Function>& function,
                                       graph::Arguments outputs, graph::Arguments arguments);

}  // namespace ossicle::skeletons
