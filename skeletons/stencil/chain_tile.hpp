#pragma once

#include "ir/chain.hpp"
#include "stencil/windows.hpp"

namespace ossicle::skeletons {

/// A Stencil that can be a joint of a chain.
class WindowNode : public graph::Node {
 public:
  using Node::Node;

  virtual const Window& window() const = 0;
};

inline const Window& window_of(const graph::Node& joint) {
  return static_cast<const WindowNode&>(joint).window();
}

/// Cuts a hook with such joints into levels. All slots are in local memory, but for their results.
graph::Chain window_chain(const graph::Pipeline& all);

/// What one work-group of a chain of Stencils computes. Each level has a box: the tile, and the
/// margin that the later levels read.
struct ChainTile {
  struct Level {
    Margin margin;
    Axes box;
    /// The packs that a work-item computes together, along one of the first two axes.
    Axes block{1, 1, 1};
  };

  std::size_t group = 1;
  std::size_t pack = 1;
  std::vector<Level> levels;

  const Axes& cells() const { return levels.back().box; }
};

/// Nothing if local memory has no room. `spare_bytes` of it stay free for each work-item.
std::optional<ChainTile> choose_chain_tile(const graph::Chain& chain, const runtime::Device& device,
                                           std::size_t spare_bytes);

/// Whether computing the margins again takes less time than the trips through memory that it saves.
bool is_faster_than_apart(const graph::Chain& chain, const ChainTile& tile, bool gpu);

}  // namespace ossicle::skeletons
