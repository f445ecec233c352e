#pragma once

#include <optional>

#include <ossicle/stencil.hpp>

#include "signatures.hpp"

namespace ossicle::command {

/// A call as a program would make it, less the data.
struct ShownCall {
  /// One of `shown_skeletons()`.
  std::string skeleton;
  /// Sort and Unique can do without.
  std::optional<Entry> function;
  /// A Map or Zip that computes the first input, and its number of inputs.
  std::optional<Entry> producer;
  std::size_t producer_inputs = 1;

  /// The defaults of these two follow from the skeleton and the function.
  std::optional<detail::Shape> shape;
  std::optional<std::size_t> inputs;
  /// Of the elements that no function sees: keys, values or weights.
  detail::Type type;
  bool tuple = false;
  bool start = false;
  Border border = Border::clamp;
  std::optional<Reach> reach;
  std::int64_t steps = 1;
  std::uint64_t bins = 1;
};

/// Such as `map` and `reduce.rows`.
std::vector<std::string> shown_skeletons();

/// Makes the call in the current context, with stand-ins for its arguments. Only safe in a
/// Rehearsal.
void rehearse(const ShownCall& call);

}  // namespace ossicle::command
