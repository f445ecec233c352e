#pragma once

#include "common/folding.hpp"
#include "ir/group.hpp"

namespace ossicle::skeletons {

/// A Reduce or a Scan along each row, which may be a joint of a chain.
class RowNode : public graph::Node {
 public:
  RowNode(graph::Call&& bound, const graph::Pattern& how, bool commutative, const void* start)
      : Node(std::move(bound), how), commutative_(commutative), start_(*call.function, start) {}

  graph::Folding folding() const override { return {commutative_, start_.get()}; }
  graph::Splitting splitting() const override {
    return {.unit = graph::Splitting::Unit::slab,
            .has_whole_results = pattern.link == graph::Link::none};
  }
  bool takes_chain(std::span<Node* const> members) const override;
  std::span<const graph::Extra> constants() const override {
    return {start_.get(), start_.get() != nullptr ? 1U : 0U};
  }

 protected:
  /// Runs a hook with such joints, and reads each row once if it fits a work-group. A longer one
  /// takes a pass for each level.
  void run_chain(const graph::Pipeline& all) const;

 private:
  bool commutative_;
  Start start_;
};

}  // namespace ossicle::skeletons
