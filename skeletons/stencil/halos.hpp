#pragma once

#include "ranks/routes.hpp"
#include "stencil/pieces.hpp"

namespace ossicle::skeletons {

/// Brings the slabs that a rank's pieces read from other ranks. The ranks meet once, before the
/// first pass; from then on only neighbours wait for each other.
class Halos {
 public:
  /// Collective. The first `fields` inputs change, and travel in each of `passes` passes. The
  /// others travel now.
  Halos(const graph::Call& call, std::span<const Piece> pieces, std::size_t fields,
        std::size_t passes);
  Halos(const Halos&) = delete;
  Halos& operator=(const Halos&) = delete;
  /// After a failure, stands in for the passes that are left, so that no neighbour waits for ever.
  ~Halos();

  /// Waits for the devices, which may then go on with the interiors until `deliver`.
  void load(std::span<const graph::Operand> inputs);
  void deliver();

 private:
  std::span<const graph::Operand> fields_;
  Range held_;
  graph::Routes routes_;
  std::size_t passes_left_;
  std::size_t scratch_bytes_ = 0;
  std::unique_ptr<std::byte[]> scratch_;
};

}  // namespace ossicle::skeletons
