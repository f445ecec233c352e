#pragma once

#include <optional>

#include "call_options.hpp"

namespace ossicle::command {

/// A call as a program would make it, less the data.
struct ShownCall {
  const Operation* operation;
  /// All but the inputs.
  registry::Request request = {};
  /// The defaults of these two follow from the operation and the function.
  std::optional<detail::Shape> shape = {};
  std::optional<std::size_t> inputs = {};
  /// Of the elements that no function sees: keys, values or weights.
  detail::Type type = {};
};

/// Makes the call in the current context, with stand-ins for its arguments. `producer` computes its
/// first input that a function sees. Only safe in a Rehearsal.
void rehearse(const ShownCall& call, const std::optional<ShownCall>& producer);

}  // namespace ossicle::command
