#pragma once

#include <functional>

#include "rewriter/module.hpp"

namespace ossicle::rewriter {

/// Code of a skeleton's own around a user's source.
struct Wrapping {
  /// Further items for the prelude, in the form of random.cl, for an identifier that the source
  /// names. An item that comes a second time is left out.
  std::function<std::string(const std::string& identifier)> library;
  /// What an earlier parse of the source has included.
  Files included = {};

  /// Follows the source, and defines an entry that calls the user's function.
  std::string epilogue = {};
  /// The file name that it must give itself with `#line`.
  static constexpr const char* epilogue_name = "<bindings>";
  /// That function's name, for messages.
  std::string wrapped = {};
  /// The entry's parameters that nothing writes through, even if the proof cannot show it.
  std::vector<std::size_t> read_only = {};
};

}  // namespace ossicle::rewriter
