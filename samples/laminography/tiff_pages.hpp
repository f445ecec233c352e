#pragma once

#include "picture.hpp"
#include "series.hpp"

namespace laminography {

/// The pages of some TIFF files, turned upright and with black as the least value. It checks that
/// they are one series, and whole, grey and of one size. An error names the file and the page.
Pictures tiff_pages(const Files& files);

}  // namespace laminography
