#pragma once

#include <string>
#include <vector>

#include "numbering.hpp"

namespace laminography {

using Files = std::vector<std::string>;

/// The files that a path stands for, in the order of their numbers: itself, those that a pattern
/// such as `scan/p*.tif` matches, or a folder's TIFF files, which must be one numbered series.
/// The `others` are left out, and so is the `output` of an earlier run.
Files find_series(const std::string& path, Spacing spacing, const Files& others = {},
                  const std::string& output = "");

}  // namespace laminography
