#pragma once

#include <cstddef>

#include "tiff_file.hpp"

// What ImageJ, OME and tifffile say only in words, in a file's first page.
namespace laminography {

/// How many pictures lie one after the other in the file's only page. ImageJ writes a stack that
/// way beyond 4 GiB, and tifffile on request. For any other file it is 1.
std::size_t pictures_in_first_page(const TiffFile& file);

/// Refuses pictures that have several channels, or more than one axis.
void expect_one_series(const TiffFile& file);

}  // namespace laminography
