#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include <ossicle/volume.hpp>

#include "angles.hpp"
#include "filter.hpp"
#include "geometry.hpp"
#include "projections.hpp"

namespace laminography {

/// What a read outside the detector gives.
enum class Outside : std::uint8_t { zero, edge };
enum class Interpolation : std::uint8_t { automatic, texture, exact };

struct Method {
  /// Both empty if the projections need no correction.
  ossicle::Matrix<float> flat, dark;
  /// The width of the widest ring to remove, in pixels.
  std::size_t rings = 0;
  Filter filter;
  Outside outside = Outside::zero;
  Interpolation interpolation = Interpolation::automatic;
  /// Projections a launch; 0 leaves it to Accumulate.
  std::size_t burst = 0;
};

ossicle::Matrix<float> average(const Projections& pictures);

/// How many planes of the grid the current context and the host have room for at a time.
std::size_t planes_at_once(const Grid& grid);

/// Calls `advance` with the number of projections that each step has added.
ossicle::Volume<float> reconstruct(const Projections& projections, const Angles& angles,
                                   const Method& method, Grid grid,
                                   const std::function<void(std::size_t)>& advance);

}  // namespace laminography
