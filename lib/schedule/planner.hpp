#pragma once

#include "ir/group.hpp"
#include "schedule/draft.hpp"

namespace ossicle::graph {

/// What a group does beyond the call that it is planned for.
struct Wishes {
  /// Which other results it stores as it passes them.
  enum class Keep : std::uint8_t { nothing, worthwhile, all_live };

  Keep keep = Keep::worthwhile;
  /// It takes in the consumers and siblings that would otherwise need a pass of their own.
  bool companions = true;
  /// Results may take over the memory of inputs.
  bool donations = true;
  /// Folds that it takes in while they are pending, even without companions.
  std::vector<std::shared_ptr<Node>> folds = {};
};

/// Plans the group that computes all live results of a call, or else says what has to happen first.
/// It changes nothing, and asks no device to do anything.
Obstacle plan(Node& wanted, const Wishes& wishes, Group& group);

}  // namespace ossicle::graph
