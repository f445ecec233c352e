#pragma once

#include <cstddef>
#include <vector>

#include "projections.hpp"

namespace laminography {

/// The exact projections of a flat arrangement of balls that fits the detector.
Projections phantom(const Geometry& geometry, const std::vector<double>& angles, std::size_t rows,
                    std::size_t columns);

}  // namespace laminography
