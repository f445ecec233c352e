#pragma once

#include <cstdint>
#include <string>

#include "scene.hpp"

namespace flow {

/// Which pixels of a picture are obstacles. Clear ones never are.
enum class Solid : std::uint8_t { dark, light };

/// From a picture, or from a .npy array with two or three axes, whose cells other than 0 are solid.
/// In both the first row is the top. Throws unless there is an obstacle, and a way past it.
Mask read_mask(const std::string& path, Solid solid);

}  // namespace flow
