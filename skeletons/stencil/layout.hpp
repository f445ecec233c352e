#pragma once

#include "stencil/windows.hpp"

namespace ossicle::skeletons {

/// How one device computes a Stencil. It follows from the function, the rank and the device; never
/// from sizes, values or what is fused in.
struct StencilLayout {
  enum class Kind : std::uint8_t { blocks, tiles, strips, cells, items };

  Kind kind = Kind::items;
  std::size_t group = 1;
  /// The cells that a work-item computes together.
  Axes block{1, 1, 1};
  /// Blocks: what stands in for `block` where rows are not aligned for its packs.
  Axes narrow_block{1, 1, 1};
  /// Tiles: the cells in local memory, halos included.
  Axes tile{1, 1, 1};
  /// Tiles: a CPU reads stored inputs where they are instead, in boxes of this size.
  std::optional<Axes> rows_box = std::nullopt;
  /// The work-items of a group that lie along a row; for blocks, at most that many.
  std::size_t lanes = 1;
  /// The most steps in one pass.
  std::size_t steps = 1;
  /// Strips: how many a large grid is cut into.
  std::size_t strips = 1;

  /// Its windows look into the inputs' buffers, so it cannot compute a deferred input.
  bool needs_stored_inputs() const { return kind == Kind::cells || kind == Kind::items; }
};

/// Halves a tile, and returns whether any of it is left. Rows stay long, since memory is read along
/// them.
bool halve(Axes& cells);

/// With `iterating`, a pass does several steps where that pays.
StencilLayout stencil_layout(const graph::Call& call, const Window& window,
                             const runtime::Device& device, bool iterating);

}  // namespace ossicle::skeletons
