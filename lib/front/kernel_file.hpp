#pragma once

#include "launch/launch.hpp"

namespace ossicle {

/// A hand-written kernel brings its own text and the rest of its name.
inline constexpr graph::KernelFile hand_written{rewriter::kernel_prefix, {}};

}  // namespace ossicle
