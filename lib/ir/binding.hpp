#pragma once

#include "ir/call.hpp"

namespace ossicle::graph {

/// How a call differs from an elementwise one.
struct Form {
  /// That of each result, if not the inputs'.
  std::optional<Shape> result_shape = std::nullopt;
  /// The results are Vectors whose sizes are found by computing them.
  bool late_results = false;
  /// Inputs may differ in shape, and the skeleton has checked them.
  bool any_shapes = false;
  /// The caller's arguments before the extras that `bind` does not get, such as a start value.
  std::size_t unlisted = 0;
  std::shared_ptr<const Function> second = nullptr;
  /// Every rank needs all of the inputs from this one on.
  std::size_t first_whole_input = SIZE_MAX;
  /// The skeleton can check the call without knowing the size of its input.
  bool takes_unsized = false;
};

/// Checks the arguments of a call with `input_count` inputs, whose slices are attached, and chooses
/// where it runs. Throws ArgumentError or DeviceError, and changes no container.
Call make_call(const std::shared_ptr<const Function>& function, Arguments outputs,
               Arguments arguments, std::size_t input_count, std::size_t work_group_size,
               const Form& form);

/// Gives `per_row` and `per_column` the extent of the other inputs. Throws ArgumentError if none
/// has it.
void fit_views(Arguments inputs);

/// Throws ArgumentError if a leading `out(...)` cannot take a result of this shape.
void check_resizable(const Call& call, const Argument& output, const Shape& shape);

}  // namespace ossicle::graph
