#pragma once

#include <ossicle/stencil.hpp>

#include "command.hpp"

// The options that describe a call, for `show` and `run`. All throw UsageError.
namespace ossicle::command {

std::size_t place_in(const std::vector<std::string>& names, const std::string& word,
                     const char* noun);

/// From such as `480x640`.
std::optional<detail::Shape> shape_option(const Arguments& arguments, const char* option);

Border border_option(const Arguments& arguments, Border otherwise);
std::optional<Reach> reach_option(const Arguments& arguments);

}  // namespace ossicle::command
