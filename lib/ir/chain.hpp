#pragma once

#include <functional>

#include "ir/pipeline.hpp"

namespace ossicle::graph {

/// Calls that share a kernel although some of them, the joints, need more than one element. The
/// kernel works through levels: a hook for each row, a hook for each cell, then that level's
/// joints. They hand each other values in slots, which the kernel keeps where it likes.
///
///   e = exp_minus(x, per_row(high.rows(x)));  divide(e, per_row(sum.rows(e)))
/// becomes
///   level 0   cells: slot 0 = x                         joint: slot 1 = high.rows(slot 0)
///   level 1   cells: slot 2 = exp_minus(slot 0, slot 1)   joint: slot 3 = sum.rows(slot 2)
///   level 2   cells: sink = divide(slot 2, slot 3)
struct Chain {
  struct Slot {
    const Type* type;
    /// It has a value for each row, not for each cell.
    bool by_row = false;
    /// The levels from its writing to its last reading.
    std::size_t first = 0;
    std::size_t last = 0;
    /// The kernel keeps it in memory, where no compiler contracts arithmetic across it.
    bool is_in_memory = false;
  };
  struct Joint {
    const Node* node;
    Link link;
    std::size_t level;
    SmallVector<std::uint16_t, 2> inputs = {};
    SmallVector<std::uint16_t, 2> outputs = {};
    /// See `Node::constants`.
    std::span<const Extra> constants = {};
  };
  struct Step {
    /// In their order within a level. Only the last level has sinks in memory and folds, and those
    /// for rows have a step to themselves.
    enum class Kind : std::uint8_t { rows, cells, row_results };

    std::size_t level;
    Kind kind;
    Pipeline hook;
  };

  std::vector<Slot> slots;
  /// Both by level. No step is empty.
  std::vector<Joint> joints;
  std::vector<Step> steps;
  std::size_t last_level = 0;

  /// The place of a step among them, if there is one.
  std::optional<std::size_t> find(std::size_t level, Step::Kind kind) const;
};

/// Whether two joints of a level that take the same input can have one slot for it.
using CanShare = std::function<bool(const Node&, const Node&)>;

/// Cuts a hook, among whose stages are joints, into levels. Each joint comes as early as it can,
/// and each other stage as late. Along rows, a leaf that several levels use is read once.
Chain chain_of(const Pipeline& all, const CanShare& can_share = nullptr);

}  // namespace ossicle::graph
