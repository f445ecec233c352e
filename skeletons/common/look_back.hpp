#pragma once

#include "launch/launch.hpp"

namespace ossicle::skeletons {

/// The host's side of look_back.cl: a launch with a group for each tile, and its `scratch`.
class LookBack {
 public:
  struct Shape {
    std::size_t group;
    /// The elements of a tile.
    std::size_t tile;
    /// The distance between the cells of two tiles, which is at least the words of a total.
    std::size_t cell_step;
    /// Otherwise a single tile has no `scratch`, which saves clearing it.
    bool leaves_count = true;
  };

  /// A work-item has about a hundred elements, and a copy of its hooks' code for each. From this
  /// cost on, that takes longer than storing them.
  static constexpr std::size_t most_fused_cost = 32;

  static bool works(const runtime::Device& device, const Type& element, std::size_t group);

  /// Adds the launch, which this must outlive.
  LookBack(graph::Launches& launches, const storage::Part& part, graph::KernelSpec spec,
           const Shape& shape);

  /// Waits for a launch that passes counts, and returns their total.
  std::size_t count() const;

 private:
  std::shared_ptr<graph::Value> scratch_;
  std::size_t last_cell_;
};

}  // namespace ossicle::skeletons
