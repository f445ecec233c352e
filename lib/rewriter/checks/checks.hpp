#pragma once

#include "rewriter/checks/origins.hpp"
#include "rewriter/checks/stretches.hpp"

// The steps of `make_safe`, in their order. The examples leave out the arguments that say where a
// check is.
namespace ossicle::rewriter {

/// What the steps work with.
struct Workshop {
  const Code& code;
  const Ranges& ranges;
  Proofs& proofs;
  Editor& editor;
  Stretches& stretches;
  Channel& channel;
};

/// Unrolls short loops over private arrays, so that those can stay in registers. PoCL often leaves
/// such a loop, and then copies a struct through memory at every call, which takes ten times as
/// long.
///
///   for (int k = 0; k < 6; ++k) a.v[k] += b.v[k];   gets   #pragma unroll
void unroll_short_loops(const Workshop& shop);

/// Gives every variable a value.
///
///   float sum, last[4];   becomes   float sum = 0, last[4] = {};
void initialise_variables(const Workshop& shop);

/// Does signed arithmetic that may overflow in the unsigned type, where it wraps.
///
///   a * b + 1   becomes   (int)(a * (uint)(b) + (uint)(1))
void wrap_arithmetic(const Workshop& shop);

/// Converts floats to narrow integers by way of `int`. A compiler may assume that a float fits, and
/// would then index a table with more than the bits of a `uchar`.
///
///   (uchar)v   becomes   (uchar)(int)(v)
void narrow_in_two_steps(const Workshop& shop);

/// Gives the entry a first parameter `int*`, which it sets if it uses the result of converting a
/// float that the integer cannot hold.
///
///   uchar func(float v) { return v * 10; }
/// becomes
///   uchar func(int* misfit, float v) { return fit(misfit, 0, 256, v * 10); }
void flag_misfits(const Workshop& shop);

/// Checks integer divisions, and has the lowest number divided by -1 wrap.
///
///   a / b   becomes   osc_check_quotient_int(a, b)
void check_divisions(const Workshop& shop);

/// Turns the `osc_check`s in the prelude's functions into real ones, or checks a whole stretch of
/// their calls at once.
void check_prelude(const Workshop& shop, const WindowReads& reads);

/// Checks the accesses to arrays and through pointers, also those of built-in functions.
///
///   a[i] = p[k];   becomes   a[osc_check_place(i, 4)] = osc_check_read_global_int(p, k, &of_p);
void check_accesses(const Workshop& shop);

/// Checks the coordinates of pixels that are written, or read without a sampler.
void check_pixels(const Workshop& shop);

/// Makes it a failure to reach the end of a function that has a result.
void check_ends(const Workshop& shop);

/// Ends loops once a check has failed, since they may wait for a value that will never come. Loops
/// with barriers go on, because all work-items must reach those.
///
///   while (p[k] != 0) ++k;   becomes   while (osc_checks->passed && (p[k] != 0)) ++k;
void stop_loops(const Workshop& shop);

/// Has a function that reaches its end return zeros.
void return_at_ends(const Workshop& shop);

}  // namespace ossicle::rewriter
