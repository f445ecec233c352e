#pragma once

#include "rewriter/module.hpp"

namespace ossicle::graph {

/// Lists an array of windows, and for a `tuple` a result that is one array, element by element:
///
///   struct { float f[2]; } func(float_window in[2], float rate)
///
/// gets the members `f[0]` and `f[1]`, and the parameters `in[0]`, `in[1]` and `rate`. The code
/// stays as it is, so a kernel must put the windows into an array again.
void spread_fields(rewriter::Module& module, bool tuple);

/// The length of the array of windows that the function takes first, spread or not; else 0.
std::size_t count_fields(const rewriter::Module& module);

}  // namespace ossicle::graph
