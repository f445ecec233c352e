#pragma once

#include "graph/launch.hpp"

namespace ossicle::skeletons {

/// Elements that a Filter has picked. The value may have room for more, or be null for none.
struct Picked {
  std::shared_ptr<graph::Value> value;
  std::size_t count = 0;
};

/// The elements that are kept, and then the rest if there are two.
using Sides = std::span<Picked>;

/// A function of two elements says which ones repeat, and a function of one which ones stay.
inline bool drops_repeats(const graph::Call& call) {
  return call.function->signature().inputs.size() == 2;
}

/// For the kernel that calls the function. To find repeats, it reads some elements twice.
inline graph::Pipeline judging_pipeline(const graph::Call& call) {
  return {call,
          {call.inputs.data(), 1},
          drops_repeats(call) ? graph::Keep::nothing : graph::Keep::worthwhile};
}

/// Returns false, having done nothing, unless the context is one device that can look back and has
/// room for all elements on each side.
bool select_in_one_pass(const graph::Call& call, Sides sides);

/// Marks and counts, and then moves the elements into values of the exact size.
void select_in_two_passes(const graph::Call& call, Sides sides);

}  // namespace ossicle::skeletons
