#pragma once

#include "sort/plan.hpp"

namespace ossicle::skeletons::sorting {

/// Sorts the part's tiles, and merges neighbours until one run is left.
void plan_merge_sort(Plan& plan, const Job& job, const graph::Pipeline& input, Buffers buffers);

/// How often `plan_merges` moves the records of this many runs.
std::size_t merge_rounds(std::size_t runs);

/// Merges the sorted runs between `bounds`, which cover the part.
void plan_merges(Plan& plan, const Job& job, std::vector<std::size_t> bounds, Buffers buffers);

}  // namespace ossicle::skeletons::sorting
