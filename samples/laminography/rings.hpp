#pragma once

#include <cstddef>

#include <ossicle/matrix.hpp>

// A pixel whose response is off adds the same to every projection, which the turn draws as a ring.
// In the mean of all projections the sample is smeared out, and such pixels stand out in their
// rows.
namespace laminography {

/// What the pixels add: how far that mean is from its median along the row. Features that are wider
/// than `width` survive the median, and so count as the sample's.
ossicle::Matrix<float> ring_offsets(const ossicle::Matrix<float>& mean, std::size_t width);

/// Subtracts them from several projections, one below the other.
ossicle::Matrix<float> without_rings(const ossicle::Matrix<float>& batch,
                                     const ossicle::Matrix<float>& offsets);

}  // namespace laminography
