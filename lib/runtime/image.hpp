#pragma once

#include <optional>

#include "runtime/device.hpp"
#include "support/pixels.hpp"

namespace ossicle::runtime {

/// Whether the device has images, but none of this size.
bool is_too_large(const Device& device, const ImageLayout& layout);

/// Why the device cannot hold such an image, as a clause that names the device.
std::optional<std::string> image_obstacle(const Device& device, const ImageLayout& layout);

/// The lasting address of the handle that a kernel takes for a sampler.
const void* sampler_argument(const Device& device, const Sampler& sampler);

}  // namespace ossicle::runtime
