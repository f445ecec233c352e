#pragma once

#include <array>
#include <cstddef>

#include "projections.hpp"

namespace laminography {

struct PhantomSize {
  /// Columns and rows.
  std::array<std::size_t, 2> detector{128, 128};
  std::size_t projections = 200;

  bool operator==(const PhantomSize&) const = default;
};

/// The exact projections of a flat arrangement of balls that fits the detector.
Projections phantom(const Geometry& geometry, const PhantomSize& size);

}  // namespace laminography
