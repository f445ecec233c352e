#pragma once

#include "sort/plan.hpp"

namespace ossicle::skeletons::sorting {

/// Sorts the part's numbers by one byte after another, from the least significant.
void plan_radix_sort(Plan& plan, const Job& job, const graph::Pipeline& input, Buffers buffers);

}  // namespace ossicle::skeletons::sorting
