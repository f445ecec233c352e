#pragma once

#include "stencil/halos.hpp"
#include "stencil/launches.hpp"

namespace ossicle::skeletons {

/// Why a device cannot compute these calls for the cells of its halos, if it cannot.
const char* why_not_in_halos(const graph::Call& call, Border border,
                             std::span<graph::Node* const> nodes);

/// Runs passes of a Stencil over the parts of a call.
class Stepper {
 public:
  /// With `iterating` it is collective, and a pass may do several steps.
  Stepper(const graph::Call& call, const Windows& windows, bool iterating);

  std::size_t most_steps() const { return most_steps_; }

  /// These answer for a Node.
  const Window& window() const { return window_; }
  std::span<const graph::Extra> fills() const { return fills_; }
  graph::Loads loads() const;
  const char* refuses(const graph::Producers& producers) const;
  bool takes_folds(const graph::FoldDemands& demands) const;

  /// Comes before the passes. The first `fields` inputs differ from one to the next.
  void connect(std::size_t fields, std::size_t passes);

  /// Computes `steps` steps from inputs like the call's, which `load` yields. No sink may be one of
  /// them.
  void pass(std::span<const graph::Operand> inputs, const graph::Pipeline& load,
            const graph::Pipeline& store, std::size_t steps);
  /// The same for one piece.
  void pass(const Piece& piece, std::span<const graph::Operand> inputs, const graph::Pipeline& load,
            const graph::Pipeline& store, std::size_t steps);

 private:
  void choose_layouts(bool many_steps);
  void add(graph::Launches& launches, const StencilPass& pass, const Piece& piece,
           std::span<const graph::Operand> inputs, const graph::Pipeline& pipeline);
  void prefetch_halos(const Piece& piece, std::span<const graph::Operand> inputs) const;
  Range elements(Range slabs) const;

  const graph::Call& call_;
  Window window_;
  std::vector<graph::Extra> fills_;
  const std::string* glue_;
  bool iterating_;
  /// By the devices' indices.
  SmallVector<StencilLayout, 2> layouts_;
  std::size_t most_steps_ = std::numeric_limits<std::size_t>::max();
  /// The pass's copies of slabs from both ends of a grid that wraps.
  std::vector<graph::Operand> seams_;
  std::optional<Halos> halos_;
};

}  // namespace ossicle::skeletons
