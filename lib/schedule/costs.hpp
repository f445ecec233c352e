#pragma once

#include "ir/node.hpp"

// The planner's model of bytes, arithmetic and parallelism. A cost is in the simple operations of
// `rewriter::Effects`, for one element.
namespace ossicle::graph {

/// What computing one element again would take.
struct Effort {
  std::size_t cost = 0;
  std::size_t bytes = 0;
  /// It takes arithmetic on Scalars, as in a solver's loop, where it would lengthen the kernel of
  /// each round, and so need a new build for each.
  bool has_scalars = false;
};

inline const rewriter::Effects& effects_of(const Node& node) {
  return node.call.function->common().effects;
}

/// The costs from which `is_expensive` holds.
inline constexpr std::size_t expensive_on_gpu = 64;
inline constexpr std::size_t expensive_on_cpu = 24;

/// Whether computing an element takes longer than writing it and reading it back.
bool is_expensive(std::size_t cost, const Call& call);

inline constexpr std::size_t heavy_cost = 256;

/// Whether the work is so heavy, or so uneven, that it needs a work-item for each element.
bool is_heavy(const Producers& producers);

/// Whether a kernel in which each work-item has many elements would leave some of a device idle.
bool lacks_parallelism(const Call& call);

/// Whether a pending value would take at most a share of each device's memory.
bool fits(const Value& value, std::size_t share_of_memory);

/// Whether a device might lack the memory for a call's inputs, results and scratch.
bool may_lack_memory(const Node& node);

/// Whether a kernel should store a pending value that it computes on its way.
bool is_worth_storing(const Value& value, const Effort& effort, bool has_other_readers);

/// Whether a kernel's work-items have room for these totals, beside their other work.
bool have_room(const FoldDemands& demands, const storage::Partition& parts);

/// What these calls of the role `fold` ask of a kernel.
FoldDemands demands_of(std::span<Node* const> folds);

}  // namespace ossicle::graph
