#pragma once

#include "codegen/description.hpp"
#include "runtime/kernel.hpp"

namespace ossicle::graph {

struct Generated {
  runtime::KernelSource source;
  /// What its arguments take.
  std::size_t argument_bytes;
};

/// Puts a program together: the users' functions, each under its own prefix, the hooks that call
/// them, and the skeleton's kernel. That takes OSC_KERNEL_PARAMETERS, and begins with OSC_BEGIN,
/// which declares the names of its KernelFile. It can use, with K for a number:
///
/// - OSC_PARAMETERS, OSC_ARGUMENTS: what its helpers need in order to use any of the following.
/// - osc_first, osc_count: where this device's part begins, and its number of elements.
///
/// With a load hook:
///
/// - osc_load(i): runs it for element i of the part, and gives its results as an osc_inputs.
/// - osc_load_pack(i, items): the same for OSC_PACK elements, from a multiple of OSC_PACK.
/// - OSC_PACKS_ALLOWED: whether the buffers are aligned for osc_load_pack.
/// - OSC_PREFETCH_INPUTS(i, ahead): has a CPU fetch the stored inputs `ahead` bytes past the pack.
/// - OSC_STORED(K): the elements of input K, for a kernel that needs it stored.
///
/// With a store hook:
///
/// - osc_store(i, result): hands it the result for place i of its range, which must be just once.
/// - osc_store_many(OSC_ARGUMENTS, i, ...): the same for a pack, with the `item` of an
///   OSC_DECLARE_PACK for each output.
/// - OSC_STORE_PACKS_ALLOWED: whether the buffers are aligned for that.
/// - OSC_STORE_LEAD(i): how many elements before i a whole pack of the last sink begins.
///
/// If either feeds OSC_FOLDS folds, the kernel needs `skeletons/common/folds.cl`, which has:
///
/// - OSC_EACH_FOLD(X), osc_foldedK, osc_foldK(a, b), OSC_FROM_STARTK(total, exists).
/// - OSC_COMMUTESK, and OSC_GUARDEDK if some elements may be absent.
/// - osc_operands: a pack for each fold, as OSC_OPERANDK and `hasK`. The hook hands them to
/// osc_take_pack
///   or osc_take_one. osc_load_operands is osc_load_many without that step.
///
/// Unless the hooks are all that there is to do:
///
/// - osc_function(...), osc_second(...): the call's functions, with their extras forwarded. One
///   that uses work-item functions gets OSC_ITEM, which a kernel may redefine.
/// - osc_functionK(...), OSC_EACH_FUNCTION(X): the frames of a burst, or the lead and its twins.
/// - osc_inputK, osc_outputK: the stored types of the inputs and of the function's results. With
///   _word appended, the widest type that a pack of them can be moved as.
/// - osc_element, osc_word: the same for the function's first parameter, or else the first input.
/// - osc_other_element: the stored type of its second parameter, if the load hook has one result.
/// - osc_inputs: osc_input0, or a struct of several. OSC_INPUT(inputs, K) is one of them.
/// - osc_result, osc_second_result: what the functions return. OSC_OUTPUT(result, K) is one output.
/// - osc_parameterK: the type that the function declares, which may be a window or a line.
/// - OSC_EACH_INPUT(X), OSC_EACH_OUTPUT(X): X(0) X(1) and so on.
/// - osc_start, if OSC_HAS_START, and osc_fillK: the values that the planner gave.
///
/// A file with a `spot` tells its store hook or its steps where they are, in the `row`, `column`
/// and `plane` of the variable `osc_here`. Their packs then lie within a row. With a chain it also
/// has:
///
/// - osc_stepK_one(OSC_ARGUMENTS, i), osc_stepK_many(OSC_ARGUMENTS, i): the steps' hooks. They
/// reach
///   slot K for the kth element of a pack as OSC_SLOTK(k), which the glue or the spot defines.
/// - OSC_STEP_PACKS_ALLOWED(K), OSC_PREFETCH_STEPK(i, ahead): as for a load hook.
/// - osc_slotK: the type of a slot.
/// - osc_jointK(...), with osc_jointK_result, osc_jointK_parameterN and osc_jointK_constantN.
///
/// The glue and then the spot come after these declarations and before the hooks.
///
/// A hand-written kernel is in its function's module, and gets its arguments as OSC_GIVENK.
Generated generate(const Description& kernel);

}  // namespace ossicle::graph
