#pragma once

#include "stencil/stepper.hpp"

namespace ossicle::skeletons {

/// Loads inputs that change from pass to pass, so that one kernel serves all passes.
graph::Pipeline loading_late(std::span<const graph::Operand> inputs);

/// The most steps that a streamed grid can be advanced by while it crosses the bus once, or 0 if
/// that takes a trip for each pass.
std::size_t most_steps_of_trip(const graph::Call& call, const Stepper& stepper, std::size_t fields);

/// Advances the first inputs by so many steps, into `outputs`.
void make_trip(const graph::Call& call, Stepper& stepper, std::span<const graph::Operand> inputs,
               std::span<graph::Value* const> outputs, std::size_t steps);

}  // namespace ossicle::skeletons
