#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ossicle {

/// "`a`, `b`".
std::string quoted_list(const std::vector<std::string>& names);

/// "; did you mean `radius`?" for the nearest of `known`, or nothing if none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& known);

}  // namespace ossicle
