#pragma once

#include "graph/launch.hpp"

namespace ossicle::graph {

/// Puts a program together: the users' functions, each under its own prefix, the hooks that call
/// them, and the skeleton's kernel. The kernel can use:
///
///   OSC_PARAMETERS, OSC_ARGUMENTS   the pipeline's buffers and every function's extra parameters
///   osc_count                       the number of elements in this device's part
///   osc_load(i)                     runs the pipeline for element i of the part, and gives its
///   result osc_load_pack(i, items)         the same for OSC_PACK elements, from a multiple of
///   OSC_PACK OSC_PACKS_ALLOWED               whether the buffers are aligned for osc_load_pack
///
/// and, if the pipeline has a result,
///
///   osc_element                     its type
///   osc_word                        the widest type that a pack of them can be moved as
///   osc_function(a, b)              the skeleton's function, with its extra arguments forwarded
///   osc_start                       the start value, if OSC_HAS_START
runtime::KernelSource generate(const KernelSpec& spec, const runtime::Device& device);

}  // namespace ossicle::graph
