#pragma once

#include "ir/group.hpp"

namespace ossicle::skeletons {

/// Runs a hook for every element of these parts, in a kernel that has no work of its own.
void run_each(const graph::Call& call, const graph::Pipeline& hook,
              const storage::Partition& parts);

/// A call whose function gives the results for each place from the inputs there.
class EachNode : public graph::Node {
 public:
  explicit EachNode(graph::Call&& call, graph::Role role = graph::Role::each)
      : Node(std::move(call), {.role = role, .in_place = true, .keeps_shape = true}) {}

  void run(graph::Group& group) override { run_each(call, group.load, call.partition); }
  graph::Splitting splitting() const override {
    return {.unit = graph::Splitting::Unit::element, .share = 4};
  }
};

}  // namespace ossicle::skeletons
