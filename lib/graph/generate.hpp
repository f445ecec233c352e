#pragma once

#include "graph/launch.hpp"

namespace ossicle::graph {

/// Puts a program together: the users' functions, each under its own prefix, the hooks that call
/// them, and the skeleton's kernel. The kernel can use:
///
/// - OSC_PARAMETERS, OSC_ARGUMENTS: the pipeline's buffers and every function's extra parameters.
/// - osc_first, osc_count: where this device's part begins, and its number of elements.
///
/// With a pipeline:
///
/// - osc_load(i): runs it for element i of the part, and gives its results as an osc_inputs.
/// - osc_load_pack(i, items): the same for OSC_PACK elements, from a multiple of OSC_PACK.
/// - OSC_PACKS_ALLOWED: whether the buffers are aligned for osc_load_pack.
/// - OSC_PREFETCH_INPUTS(i, ahead): has a CPU fetch the stored inputs `ahead` bytes past the pack.
///
/// Unless the function is the pipeline's last stage, with K for a number:
///
/// - osc_function(...), osc_second(...): the call's functions, with their extras forwarded. One
///   that uses work-item functions gets OSC_ITEM, which a kernel may redefine.
/// - osc_inputK, osc_outputK: the stored types of the inputs and of the function's results. With
///   _word appended, the widest type that a pack of them can be moved as.
/// - osc_element, osc_word: the same for the function's first parameter, or else the first input.
/// - osc_other_element: the stored type of its second parameter, if the pipeline has one result.
/// - osc_inputs: osc_input0, or a struct of several. OSC_INPUT(inputs, K) is one of them.
/// - osc_result, osc_second_result: what the functions return. OSC_OUTPUT(result, K) is one output.
/// - osc_parameterK: the type that the function declares, which may be a window or a line.
/// - OSC_EACH_INPUT(X), OSC_EACH_OUTPUT(X): X(0) X(1) and so on.
/// - In a burst, osc_functionK(...) has the Kth set of extras, and OSC_EACH_FRAME(X) lists them.
/// - OSC_HAS_CHECKS: whether the function may fail. It must then only get real elements.
/// - osc_start, if OSC_HAS_START, and osc_fillK: the spec's values.
///
/// The spec's glue comes after these declarations and before the load hooks.
///
/// A hand-written kernel is in its function's module, and gets its arguments as OSC_GIVENK.
runtime::KernelSource generate(const KernelSpec& spec, const runtime::Device& device);

}  // namespace ossicle::graph
