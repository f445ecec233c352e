#pragma once

#include "stencil/windows.hpp"

namespace ossicle::skeletons {

/// The slabs that one launch of a Stencil computes, and those that it reads.
struct Piece {
  /// The device's whole share of the call.
  storage::Part part;
  Range slabs;
  /// Under a border that wraps, it may run past the last slab and on from the first.
  Range reads;
  /// Other devices need its results, or it needs theirs.
  bool is_edge = false;
};

/// Splits each part into its interior, which reads only the device's own slabs, and its two edges.
/// Only the edges then need buffers with halos, and these are small. The interiors come first. A
/// chunk that is streamed is one piece.
SmallVector<Piece> split_parts(const graph::Call& call, const Window& window, std::size_t steps);

}  // namespace ossicle::skeletons
