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

/// The same for launches that come in turns, if the call is streamed. Otherwise there is one turn.
class Folds {
 public:
  explicit Folds(const graph::Pipeline& hook) : hook_(hook) {}

  void run(graph::Launches& launches, Groups groups = Groups::all_busy);
  void finish();

  /// For each fold, and perhaps for their flags, one entry for each group.
  struct Partials {
    SmallVector<std::shared_ptr<graph::Value>> totals;
    std::shared_ptr<graph::Value> flags;
    storage::Partition parts;
  };

 private:
  const graph::Pipeline& hook_;
  std::vector<Partials> turns_;
};

/// Runs a hook with folds for every element of these parts, in a kernel that has no work of its
/// own.
void run_folds(const graph::Pipeline& hook, const storage::Partition& parts);

/// Folds the entries of all ranks, which every rank does alike, whatever its tuning file says.
void fold_on_every_rank(const graph::Pipeline& hook, const storage::Part& all);

/// Folds each contiguous share of the one result of a load hook with the call's function.
Shares fold_shares(const graph::Call& call, const storage::Partition& parts,
                   const graph::Pipeline& load, bool commutative);

}  // namespace ossicle::skeletons
