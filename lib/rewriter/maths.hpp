#pragma once

#include "rewriter/passes.hpp"

namespace ossicle::rewriter {

/// Sends calls to the functions of `codegen/maths.cl`, lane by lane for a vector of floats.
///
///   log(x) + pow(v, w)   becomes   osc_maths_log(x) + osc_maths_pow_lanes(v, w)
///
/// A call keeps a loop from becoming vector code. So unless the entry is very long or has loops of
/// its own, functions that a compiler would find too long are marked to be inlined.
///
/// A sine takes three times as long if its argument may be large. So a function whose result can be
/// computed again gets a last parameter `osc_far`. If that is not null, sines take their arguments
/// to be small, and set it if one is not. This pass therefore comes after the checks.
void redirect_maths(const Unit& unit, const Functions& functions, Edits& edits, Module& module);

}  // namespace ossicle::rewriter
