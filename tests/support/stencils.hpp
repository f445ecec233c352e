#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <ossicle/ossicle.hpp>

#include "support/data.hpp"

namespace ossicle::test {

/// Columns, rows and planes; 1 where the rank has none.
struct Extents {
  int columns = 1;
  int rows = 1;
  int planes = 1;

  std::size_t size() const { return static_cast<std::size_t>(columns) * rows * planes; }
};

/// Left, right, up, down, front and back.
using Sides = std::array<int, 6>;

inline constexpr Sides nine_cells{1, 1, 1, 1};

Sides sides_of(const Reach& reach);

inline constexpr std::array borders{Border::constant, Border::clamp, Border::mirror, Border::wrap};

/// A Stencil that hashes a box of cells in order, so that any wrong or swapped cell shows, with the
/// same as a plain loop.
class Box {
 public:
  static constexpr int fill = -7;

  /// Reads every `stride`th cell of each axis, from the first one.
  Box(int rank, Sides sides, Border border, int stride = 1);
  /// With a small lopsided reach. `--gtest_random_seed=N` draws another one.
  static Box random(int rank);

  const Stencil<int(int)>& stencil() const { return stencil_; }

  std::vector<int> expected(Extents extents, std::vector<int> cells, int steps = 1) const;

  /// Compares one call, or `iterate`, with the loop, on random cells in the current context.
  testing::AssertionResult calls(Extents extents, const Distribution& distribution = {}) const;
  testing::AssertionResult iterates(Extents extents, int steps,
                                    const Distribution& distribution = {}) const;

  /// At most about `cells`: long, flat or even, and often with rows of whole vectors.
  Extents random_extents(Random& random, std::size_t cells) const;

 private:
  testing::AssertionResult agrees(Extents extents, std::optional<int> steps,
                                  const Distribution& distribution) const;

  int rank_;
  Sides sides_;
  Border border_;
  int stride_;
  Stencil<int(int)> stencil_;
};

namespace host {

/// The cell at a position that may lie outside the grid.
int cell(const std::vector<int>& cells, Extents extents, Border border, int x, int y = 0,
         int z = 0);

}  // namespace host
}  // namespace ossicle::test
