#pragma once

#include <string>
#include <vector>

namespace laminography {

using Files = std::vector<std::string>;

/// The files that a path stands for, in the order of their numbers: itself, those that a pattern
/// such as `scan/p*.tif` matches, or a folder's TIFF files, which must be one numbered series.
/// A folder may also hold the `others`, and the `output` of an earlier run.
Files find_series(const std::string& path, const Files& others = {},
                  const std::string& output = "");

/// Whether a path leads to one of the files, by whatever links.
bool is_among(const std::string& path, const Files& files);

}  // namespace laminography
