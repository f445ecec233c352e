#pragma once

#include "peers/peer.hpp"

// Each counts floats in equal bins from 0 to 1, and gives the counts as 64-bit integers.
namespace bench::histogram {

inline constexpr int bins = 256;

Trial open_mp(Input<float>& x);
Trial cub_even(Input<float>& x);

}  // namespace bench::histogram
