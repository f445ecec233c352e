#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace laminography {

/// What the names of a series share: `scan*_*` for `Scan2_010.tif` and for `scan2_-1.5.tif`.
std::string pattern_of(const std::string& path);

enum class Spacing : std::uint8_t { even, any };

/// The paths, ordered by the values of the numbers in them, with their signs and fractions.
/// `Spacing::even` throws unless one number counts the files in even steps, since a missing or a
/// further file would shift the angles of all the others.
std::vector<std::string> in_order(const std::vector<std::string>& paths, Spacing spacing);

}  // namespace laminography
