#pragma once

#include <array>

#include <ossicle/stencil.hpp>

#include "ir/call.hpp"

namespace ossicle::skeletons {

/// Something for each of x, y and z.
using Axes = std::array<std::size_t, 3>;

/// The cells around a cell, or around a box of them.
struct Margin {
  Axes before{};
  Axes after{};

  std::size_t both(std::size_t axis) const { return before[axis] + after[axis]; }
};

inline std::size_t volume(const Axes& axes) { return axes[0] * axes[1] * axes[2]; }

inline Axes with_margin(Axes cells, const Margin& margin) {
  for (std::size_t axis = 0; axis < 3; ++axis) cells[axis] += margin.both(axis);
  return cells;
}

/// A Stencil's windows on the devices that it has met.
struct Window {
  Border border = Border::clamp;
  Margin reach;
  /// What a cell's result depends on. A mirror brings cells from the other side into reach.
  Margin halo;
  /// Some offset may lie beyond the reach, so all are held to it.
  bool checked = false;
  /// See `rewriter::WindowReads`.
  std::optional<std::size_t> reads = std::nullopt;
};

/// What a Stencil was constructed with, beyond its function.
class Windows {
 public:
  /// Throws SourceError and ArgumentError.
  Windows(const graph::Function& function, Border border, const std::optional<Reach>& reach,
          std::span<const void* const> fills, std::size_t work_group_size);

  /// Throws SourceError if the reach is unknown or too short.
  Window resolve(const graph::Function& function) const;
  /// The values for `Border::constant`; none for another border.
  std::vector<graph::Extra> fills(const graph::Function& function) const;
  /// Defines OSC_APPLY(result, W, C), which declares the function's result with W(k) for each
  /// window and C(k) for each plain cell, and OSC_EACH_FIRST_READ(X): X(k, dx, dy, dz, again)
  /// for each input, where `again` says that the cell itself is read later.
  const std::string* glue() const { return glue_; }
  std::size_t work_group_size() const { return work_group_size_; }

 private:
  Border border_;
  std::optional<Reach> reach_;
  std::vector<std::vector<std::byte>> fills_;
  std::size_t work_group_size_;
  const std::string* glue_;
};

}  // namespace ossicle::skeletons
