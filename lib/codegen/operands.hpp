#pragma once

#include "codegen/description.hpp"

namespace ossicle::graph {

/// How `osc_operands` holds a pack for one fold.
struct OperandCode {
  std::string members;
  /// Define OSC_OPERANDK(pack, at) and OSC_SET_OPERANDK(pack, at, value).
  std::string accessors;
};

/// On a CPU, each number in a small struct gets an array of its own, so that a loop over the pack
/// becomes vector code. For `struct { float v; int at[2]; }` the members are then
///
///   float of0_0[OSC_PACK]; int of0_1[OSC_PACK]; int of0_2[OSC_PACK];
bool splits_operands(const Description& kernel, const Description::Hook::Fold& fold);

OperandCode operand_code(const Description& kernel, std::size_t fold);

}  // namespace ossicle::graph
