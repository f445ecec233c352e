#pragma once

#include "ir/pipeline.hpp"

namespace ossicle::graph {

/// Calls that run as one: in the kernel of the lead, or in its few.
struct Group {
  /// A result that the group stores.
  struct Output {
    std::shared_ptr<Value> value;
    /// An input that nothing needs afterwards, and whose memory the result takes over; or null.
    std::shared_ptr<Value> donor = nullptr;

    Value* written() const { return donor ? donor.get() : value.get(); }
  };

  Node* lead = nullptr;
  /// All, in the order of their calls.
  SmallVector<Node*, 8> members;
  /// Further tallies. `load` has one result for each, after the lead's.
  SmallVector<Node*, 1> twins;

  /// Yields the lead's hooked inputs. If the lead gives results for each element or is a fold, this
  /// is all that there is to do.
  Pipeline load;
  /// For a lead with a store hook.
  Pipeline store;
  /// `load` has all that the group does, with joints among its stages; see `chain_of`.
  bool is_chain = false;
  /// For a lead that is a Reduce: the call that condenses its input, through this hook. `load` is
  /// then empty.
  Node* source = nullptr;
  Pipeline condensing;
  /// For any other lead, where its results go; then the same for each twin.
  SmallVector<Value*, 2> results;

  SmallVector<Output, 2> outputs;
  /// The calls that it is there for: the one that was asked for, and its companions.
  std::size_t ends = 1;
  /// It does more than was asked for.
  bool is_generous = false;
};

/// Some lines for the log:
///
///   plan for 1000 elements, in the kernel of Reduce "add":
///     1 = Zip "mul" of a, b: not stored
///     2 = Reduce "add" of 1: stored
std::vector<std::string> listing(const Group& group);

}  // namespace ossicle::graph
