#pragma once

#include "stencil/chain_tile.hpp"

namespace ossicle::skeletons {

/// See `Node::takes_chain`.
bool can_chain_windows(const graph::Call& call, std::span<graph::Node* const> members);

/// Runs a hook whose joints are Stencils, in tiles.
void run_window_chain(const graph::Call& call, const graph::Pipeline& all);

}  // namespace ossicle::skeletons
