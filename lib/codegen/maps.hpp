#pragma once

#include "codegen/description.hpp"

namespace ossicle::graph {

/// The text that finds a view's elements in the buffer called `name`, for a hook whose elements
/// begin at `first`. It builds on the macros of maps.cl.
struct MapCode {
  MapCode(const Description::Mapping& mapping, const std::string& name, const std::string& first);

  /// Defines the function that the others call.
  std::string definition;
  /// The place in the buffer of the hook's element `i`.
  std::string place;
  /// The arguments that OSC_READ_VIEW and OSC_WRITE_VIEW end with.
  std::string walk;
};

}  // namespace ossicle::graph
