#pragma once

#include <cstdint>

namespace skelcl::detail {

/// What MapOverlap reads beyond the edge: a given value, or the nearest element.
enum class Padding : std::uint8_t { NEUTRAL, NEAREST };

}  // namespace skelcl::detail
