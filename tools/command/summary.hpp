#pragma once

#include <string>

#include <ossicle/detail/inspect.hpp>

namespace ossicle::command {

/// Each function's place and signature, and under it a line for each fact.
std::string summary_of(const detail::SourceInfo& source);

}  // namespace ossicle::command
