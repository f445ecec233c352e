#pragma once

#include <ossicle/detail/inspect.hpp>

#include "support/types.hpp"

// What `run` and `show` work out, where a program would have a C++ signature.

namespace ossicle::command {

/// A source with the function that is its entry.
struct Entry {
  Source source;
  detail::FunctionInfo info;
  /// The files that the source includes.
  std::vector<std::string> included = {};
};

/// The one function of a source that a skeleton could take. Throws SourceError, which ends with
/// `remedy` if there are several.
Entry entry_of(const Source& source, std::string_view remedy);

/// What a histogram adds these weights up in.
Number total_of(Number weight);

/// The number of parameters up to and including the last window.
std::size_t through_windows(const detail::FunctionInfo& function);

}  // namespace ossicle::command
