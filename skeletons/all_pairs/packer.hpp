#pragma once

#include "all_pairs/tile.hpp"

namespace ossicle::skeletons {

/// An input as the packing kernel reads it. That kernel does not depend on the user's functions, so
/// it belongs to a call of its own.
class Packer {
 public:
  Packer(const graph::Call& call, std::size_t input);

  /// A block of an input, whose element k of a line is `first + line * line_step + k * depth_step`.
  struct Lines {
    std::size_t first;
    std::size_t count;
    std::size_t depth;
    std::size_t line_step;
    std::size_t depth_step;
  };

  void pack(graph::Launches& launches, const storage::Part& part, const Lines& lines,
            const Tile::Side& side, graph::Value& panels) const;

 private:
  graph::Call call_;
  graph::Pipeline pipeline_;
};

/// Why a Packer cannot compute a pending input, if it cannot; see `Node::refuses`.
const char* why_unpackable(const graph::Call& call, std::size_t input);

}  // namespace ossicle::skeletons
