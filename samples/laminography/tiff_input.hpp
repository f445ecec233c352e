#pragma once

#include "projections.hpp"
#include "series.hpp"

namespace laminography {

/// All pages of the files, as floats with 0 for any that are not finite. It checks at once that
/// they are whole, grey and of one size. An error names the file and the page, counted from 1.
Projections open_tiffs(const Files& files);

}  // namespace laminography
