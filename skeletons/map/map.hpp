#pragma once

#include "graph/pipeline.hpp"

namespace ossicle::skeletons {

/// Runs a pipeline for every element. Map and Zip have no work of their own beyond that.
void plan_map(const graph::Call& call, const graph::Pipeline& pipeline);

}  // namespace ossicle::skeletons
