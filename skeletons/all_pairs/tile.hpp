#pragma once

#include "all_pairs/pairs.hpp"

namespace ossicle::skeletons {

/// The results that a work-group folds at once, and the kernel for that.
struct Tile {
  /// The tile's rows, or its columns.
  struct Side {
    /// Work-items along this side, and the lines that each takes.
    std::size_t items = 1;
    std::size_t lines = 1;
    /// How many of those lines it reads as one word.
    std::size_t run = 1;

    std::size_t size() const { return items * lines; }
  };

  Side rows;
  Side columns;
  /// The elements of each line that local memory takes at a time; 0 on a CPU.
  std::size_t depth = 0;

  std::size_t group() const { return rows.items * columns.items; }
  /// The results of one work-item.
  std::size_t share() const { return rows.lines * columns.lines; }
  graph::KernelSpec spec(const Pairs& pairs, const storage::Part& part) const;
};

/// The tile that suits the part's size, if the device can run any.
std::optional<Tile> choose_tile(const Pairs& pairs, const storage::Part& part);

/// The most that a device's panels may take.
std::size_t panel_bytes(const runtime::Device& device);

}  // namespace ossicle::skeletons
