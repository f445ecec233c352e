#pragma once

#include "peers/fused.hpp"

namespace bench::programs {

/// The softmax of each row, fused by hand. The columns are a multiple of 4, and at least 16.
Trial softmax(const SharedDevice& device, Input<float>& x, Plate plate);

}  // namespace bench::programs
