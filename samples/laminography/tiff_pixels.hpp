#pragma once

#include <cstddef>
#include <functional>

#include "tiff_file.hpp"

namespace laminography {

/// Turns the start of a decoded row into floats, with black as the least value.
using Convert = std::function<void(const std::byte* from, std::size_t count, float* to)>;

/// For the current page; empty if its numbers are of no known kind.
Convert converter(const TiffFile& file);

bool zero_is_white(const TiffFile& file);
bool is_unsigned(const TiffFile& file);

}  // namespace laminography
