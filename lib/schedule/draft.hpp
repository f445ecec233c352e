#pragma once

#include "ir/node.hpp"

namespace ossicle::graph {

/// What keeps a call from running, or from joining a kernel: a value that must be stored first.
struct Obstacle {
  Value* value = nullptr;
  /// Completes "the producer ... the consumer".
  const char* reason = nullptr;
  const Node* consumer = nullptr;
  /// Set instead if another thread is running a call that is needed.
  bool is_busy = false;

  explicit operator bool() const { return value != nullptr || is_busy; }
};

/// The calls that would share one kernel. It has at most one anchor, which gives the kernel its
/// shape, takes some in through its load hook and hands its results to the others. Without one, the
/// others are all that the kernel does.
///
///   sum(mul(p, stencil(scale(x))))     loaded: scale    anchor: stencil    body: mul, sum
///
/// A Reduce may have a source, which computes its input and all Maps on the way.
///
///   sum.rows(bell(pairs(scale(x), y)))   paired: scale   source: pairs   loaded: bell   anchor:
///   sum
///
/// A chain has no anchor, but joints among the calls of its body.
class Draft {
 public:
  /// Calls, and the stored values that they read element by element.
  struct Side {
    SmallVector<Node*, 16> nodes;
    SmallVector<Value*, 12> arrays;

    bool has(const Node* node) const { return std::ranges::find(nodes, node) != nodes.end(); }
  };

  /// Adds a call with all that is pending below it. After an obstacle, the draft is of no use.
  Obstacle add(Node& node);

  /// The same as a chain, to a draft that is empty or one already. It returns whether that works.
  bool add_to_chain(Node& node);

  bool has(const Node* node) const {
    return node == anchor || node == source || body.has(node) || loaded.has(node) ||
           paired.has(node);
  }

  /// The call is only being made, and a consumer may yet come that makes for a better kernel.
  bool is_early = false;

  Node* anchor = nullptr;
  Node* source = nullptr;
  Side paired;
  Side loaded;
  Side body;
  /// Those of the body.
  SmallVector<Node*> folds;
  SmallVector<Node*> tallies;
  SmallVector<Node*> joints;
  /// What extra arguments are computed from.
  SmallVector<Node*, 8> scalars;

 private:
  /// What lies between a fold and a Filter that could drop elements on their way to it.
  struct Guarding {
    bool is_possible = false;
    std::size_t cost = 0;
  };

  Obstacle add_stage(Node& node, Side& side, Guarding guarding);
  Obstacle add_arguments(Node& node, Side& side, Guarding guarding);
  Obstacle add_input(Node& node, std::size_t input, Side& side, Guarding guarding);
  Obstacle add_anchor(Value& result, const Node& consumer);
  Obstacle add_scalar(Value& scalar, const Node& consumer);
  bool link(Node& node);
  bool link_totals(const Node& view);
  bool is_good_chain(const Node& end) const;
  bool is_too_large() const;
  Obstacle check_threads() const;
  Obstacle check(Node& node) const;

  /// One of the anchor's results, if the body reads any.
  Value* anchored_ = nullptr;
  bool has_source_ = false;
};

/// Drafts the kernel of one call: with an anchor if that can take all that is pending below, and
/// else as a chain. If neither can, it gives the obstacle to the first.
Obstacle draft_for(Node& node, Draft& draft);

/// Whether a kernel for this call alone leaves room for any other's arguments.
bool leaves_room(const Call& call);

}  // namespace ossicle::graph
