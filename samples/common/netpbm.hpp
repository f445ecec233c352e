#pragma once

#include <string_view>

#include "image.hpp"

// PGM and PPM, binary and plain. stb_image 2.27 cannot be trusted with them: it drops the value of
// white, swaps the bytes of 16-bit samples, and returns unset memory for a file that is cut off.
namespace samples {

bool is_netpbm(std::string_view file);
Image decode_netpbm(std::string_view file);

}  // namespace samples
