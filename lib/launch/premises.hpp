#pragma once

#include "ir/call.hpp"

namespace ossicle::graph {

/// One application of a function, as far as premises are about it.
struct Application {
  const Function& function;
  std::span<const Extra> extras;
  /// The inputs that are the positions in `shape`, one bit each.
  std::uint64_t positions = 0;
  Shape shape = {};
};

/// The groups of the function's premises that hold on a device, one bit each. The kernel leaves out
/// the checks that follow from them.
std::uint8_t premises_held(const Application& use, const runtime::Device& device);

}  // namespace ossicle::graph
