#pragma once

#include "peers/fused.hpp"

// Folds over squared distances, fused by hand. Each row of `points` is a point.
namespace bench::programs {

inline constexpr std::size_t centre_axes = 16;
inline constexpr std::size_t centre_count = 256;

/// For each point, the first of the nearest columns of `centres`, as an `int`.
Trial nearest_centre(const SharedDevice& device, Input<float>& points, Input<float>& centres);

/// For each point in 3D, the sum of `exp(-scale * squared distance)` over all points.
Trial density(const SharedDevice& device, Input<float>& points, float scale);

}  // namespace bench::programs
