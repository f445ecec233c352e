#pragma once

#include "common/carry.hpp"
#include "launch/launch.hpp"

// The host's side of folds.cl.
namespace ossicle::skeletons {

/// Whether a group of a launch may have no element for its folds.
enum class Groups : std::uint8_t { all_busy, some_idle };

/// Runs launches that are in the order of their elements, and finishes the folds that their hook
/// feeds, if any. There may be no launch at all.
void run_with_folds(graph::Launches& launches, const graph::Pipeline& hook,
                    Groups groups = Groups::all_busy);

/// Runs a hook with folds for every element of these parts, in a kernel that has no work of its
/// own.
void run_folds(const graph::Pipeline& hook, const storage::Partition& parts);

/// Folds the entries of all ranks, which every rank does alike, whatever its tuning file says.
void fold_on_every_rank(const graph::Pipeline& hook, const storage::Part& all);

/// Folds each contiguous share of the one result of a load hook with the call's function.
Shares fold_shares(const graph::Call& call, const graph::Pipeline& load, bool commutative);

/// The local memory that a hook's folds take for each work-item, which is 0 if shuffles join them.
std::size_t local_bytes_of_folds(const graph::Pipeline& hook, const runtime::Device& device);

}  // namespace ossicle::skeletons
