#pragma once

#include "rewriter/module.hpp"

namespace ossicle::rewriter {

struct Unit;

/// What a source defines, before an entry is chosen.
struct Census {
  /// `func` if there is one, and otherwise the plain functions that no other calls.
  std::vector<std::string> candidates;
  std::vector<std::string> kernels;
  /// Those of its structs with a name that could come from the host.
  std::vector<Type> structs;
  std::string warnings;
};

/// Throws SourceError.
Census take_census(const Source& source, const Macros& device, Files& files);

/// The functions that `find_entry` chooses among when it is given no name.
std::vector<std::string> entry_candidates(const Unit& unit);

}  // namespace ossicle::rewriter
