#pragma once

#include "graph/launch.hpp"
#include "stencil/layout.hpp"
#include "stencil/pieces.hpp"

namespace ossicle::skeletons {

/// What all launches of one pass over a grid have in common.
struct StencilPass {
  const graph::Call& call;
  const Window& window;
  std::span<const graph::Extra> fills;
  const std::string* glue;
  std::span<graph::Value* const> outputs;
  std::size_t steps;
};

/// Adds the launches for a piece. The slabs that it reads are `range` of the pipeline's leaves.
void add_stencil_launches(graph::Launches& launches, const StencilPass& pass,
                          const StencilLayout& layout, const Piece& piece,
                          const graph::Pipeline& pipeline, Range range);

}  // namespace ossicle::skeletons
