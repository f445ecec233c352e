#pragma once

#include "rewriter/passes.hpp"

namespace ossicle::rewriter {

/// Adds up the private arrays, and the structs that hold arrays. Other variables are too small to
/// matter.
///
///   int part(int v) { int table[100]; ... }
///   int func(int v) { int own[10]; ... part(v) + part(-v) ... }
/// is 440 bytes at the deepest, and 840 inlined.
Frames measure_frames(const Unit& unit, const Functions& functions);

}  // namespace ossicle::rewriter
