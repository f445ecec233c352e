#pragma once

#include "peers/fused.hpp"

namespace bench::programs {

/// `image + amount * (image - blurred)`, fused by hand. The image is the first of `Data::x`, and is
/// blurred across and down with the weights 1 4 6 4 1 and a clamped border.
Trial unsharp_mask(const SharedDevice& device, Data& data, Plate plate, float amount);

}  // namespace bench::programs
