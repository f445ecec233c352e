#pragma once

#include <ossicle/detail/inspect.hpp>

#include "rewriter/census.hpp"

namespace ossicle::graph {

rewriter::Macros macros_of(const detail::InspectedFor& target);

/// What `inspect` and `inspect_snippet` both begin with.
struct Inspection {
  Inspection(const Source& given, const detail::InspectedFor& target);

  /// The type in a form that can stand in a C++ signature for this source.
  Type host_type(const Type& type) const;

  /// Without functions.
  detail::SourceInfo info() const;

  Source source;
  rewriter::Macros macros;
  rewriter::Files files;
  rewriter::Census census;
};

}  // namespace ossicle::graph
