#pragma once

#include "ir/chain.hpp"

namespace ossicle::skeletons {

/// Every device holds a row of floats of this length, unless a chain keeps many of them.
inline constexpr std::size_t longest_held_row = 16384;

/// What one work-group of a chain along rows holds: some whole rows, or a piece of one.
struct RowTile {
  std::size_t group = 1;
  std::size_t pack = 1;
  /// The cells that a work-item has room for.
  std::size_t held = 1;
  /// The rows that there is room for, and that it takes.
  std::size_t most_lines = 1;
  std::size_t lines = 1;
  /// The length of a piece, which is that of a row if one fits.
  std::size_t piece = 1;
  /// On a GPU: the packs that a work-item folds by itself, and the units of that many in a piece.
  std::size_t run = 1;
  std::size_t units = 1;
  /// If not 0, the registers that a work-item should do with.
  std::uint8_t registers = 0;

  /// On a CPU: rows are short and no whole packs, so those run on from one to the next.
  bool is_flat = false;

  /// The units that there is room for.
  std::size_t places() const { return group * held / (pack * run); }
};

/// Throws ArgumentError if not even two elements fit.
RowTile choose_row_tile(const graph::Chain& chain, std::size_t width, const runtime::Device& device,
                        std::size_t largest_group);

}  // namespace ossicle::skeletons
