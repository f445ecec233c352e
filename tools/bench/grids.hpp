#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>

#include "data.hpp"

namespace bench {

/// The sides of a grid with at most `cells` cells: powers of two for a power of two, else odd.
template <std::size_t Rank>
std::array<std::size_t, Rank> sides_for(std::size_t cells) {
  std::array<std::size_t, Rank> sides{};
  const auto root = static_cast<std::size_t>(std::pow(static_cast<double>(cells), 1.0 / Rank));
  for (std::size_t k = 0; k < Rank; ++k) {
    sides[k] = std::has_single_bit(cells) ? std::size_t{1} << (std::countr_zero(cells) + k) / Rank
                                          : (root - 1) | 1;
  }
  return sides;
}

/// Fills one of Ossicle's containers with the first elements of `Data::x`.
template <class Grid>
Grid filled(Grid grid, Data& data) {
  parallel_copy(std::as_bytes(data.x().host().first(grid.size())), grid.data());
  return grid;
}

}  // namespace bench
