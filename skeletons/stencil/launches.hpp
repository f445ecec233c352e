#pragma once

#include "launch/launch.hpp"
#include "stencil/layout.hpp"
#include "stencil/pieces.hpp"

namespace ossicle::skeletons {

/// What all launches of one pass over a grid have in common.
struct StencilPass {
  const graph::Call& call;
  const Window& window;
  std::span<const graph::Extra> fills;
  const std::string* glue;
  const graph::Pipeline& store;
  std::size_t steps;
};

/// What stencil_common.cl needs: its macros, and its numbers.
SmallVector<graph::Define, 8> defines_for(const graph::Shape& shape, const Window& window);
graph::Launch& bind_piece(graph::Launch& launch, const graph::Shape& shape, const Piece& piece);

Axes cells_of(const graph::Shape& shape, const Piece& piece);
/// Sets `across`, `down` and the grid, for groups that compute `each` of these cells.
graph::Launch& cover_piece(graph::Launch& launch, const Axes& cells, const Axes& each,
                           std::size_t group);

/// Whether the kernel for this layout can feed such folds. If `is_stored`, it computes no input.
bool takes_folds(const StencilLayout& layout, const graph::Call& call,
                 const runtime::Device& device, bool is_stored, const graph::FoldDemands& demands);

/// Adds the launches for a piece. The slabs that it reads are `range` of the pipeline's leaves.
void add_stencil_launches(graph::Launches& launches, const StencilPass& pass,
                          const StencilLayout& layout, const Piece& piece,
                          const graph::Pipeline& pipeline, Range range);

}  // namespace ossicle::skeletons
