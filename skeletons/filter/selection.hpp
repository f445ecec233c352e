#pragma once

#include "launch/launch.hpp"

namespace ossicle::skeletons {

/// Where the elements go that a Filter has kept, or the rest of them.
struct Side {
  explicit Side(graph::Pipeline store) : hook(std::move(store)) {
    for (const graph::Pipeline::Sink& sink : hook.sinks) results.push_back(sink.value);
  }

  /// Points the sinks to new values, which are null for no elements.
  void make_room(std::size_t capacity, Range home) {
    made.clear();
    for (const graph::Value* result : results) {
      const std::size_t size = result->storage.element_size();
      made.push_back(capacity > 0
                         ? std::make_shared<graph::Value>(storage::Storage(size, capacity, home))
                         : nullptr);
      hook.sinks[made.size() - 1].value = made.back().get();
    }
  }

  graph::Pipeline hook;
  /// For each sink, the unsized value that waits for what is made.
  SmallVector<graph::Value*, 2> results;
  SmallVector<std::shared_ptr<graph::Value>, 2> made;
  /// Found only if there are sinks.
  std::size_t count = 0;
};

/// One, or two for a partition.
using Sides = std::span<Side>;

/// A function of two elements says which ones repeat, and a function of one which ones stay.
inline bool drops_repeats(const graph::Call& call) {
  return call.function->signature().inputs.size() == 2;
}

/// Whether the context is one device that can look back.
bool can_select_in_one_pass(const graph::Call& call);

/// Returns false, having done nothing, unless there is room for all elements on each side.
bool select_in_one_pass(const graph::Call& call, const graph::Pipeline& load, Sides sides);

/// Marks and counts, and then moves the elements into values of the exact size.
void select_in_two_passes(const graph::Call& call, const graph::Pipeline& load, Sides sides);

}  // namespace ossicle::skeletons
