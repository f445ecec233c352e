#pragma once

#include <deque>
#include <map>
#include <set>

#include "ir/group.hpp"

namespace ossicle::graph {

/// What the scheduler keeps for one thread. Only calls of one thread become siblings, and each pays
/// for its own, so that a plan does not depend on what other threads are doing.
class Agenda : public Ledger {
 public:
  static const std::shared_ptr<Agenda>& own();
  static Agenda& of(const Node& node) { return static_cast<Agenda&>(*node.ledger); }

  /// Whether to build a kernel for a sequence of functions that may never come again. That is so
  /// for the first sequence of each set of functions, and for one that keeps coming.
  bool is_worth_a_build(std::span<Node* const> calls);

  std::atomic<bool> has_ended = false;

 private:
  std::set<std::uint64_t> built_;
  std::set<std::uint64_t> tried_sets_;
  std::deque<std::uint64_t> refused_;
};

/// The pending calls of all threads, from old to new.
List<Node>& pending_nodes();

}  // namespace ossicle::graph
