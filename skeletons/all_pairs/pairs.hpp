#pragma once

#include "launch/launch.hpp"

namespace ossicle::skeletons {

/// An AllPairs call whose result has elements. Each device takes some rows of the left input and of
/// the result, and the whole right input.
struct Pairs {
  /// Its second function is the reducer, if there is one.
  const graph::Call& call;
  const graph::Extra* start;
  const graph::Pipeline& store;
  /// The call's, or some of their rows.
  const storage::Partition& parts = call.partition;

  std::size_t depth() const { return call.inputs[1].shape.rows; }
  std::size_t columns() const { return call.result_shape.columns; }

  std::size_t rows(const storage::Part& part) const { return elements(part, 1).size(); }
  /// The part's rows of a matrix with `width` columns.
  Range elements(const storage::Part& part, std::size_t width) const {
    const std::size_t slab = call.shape.slab_size();
    return {part.range.begin / slab * width, part.range.end / slab * width};
  }

  graph::KernelSpec spec(const graph::KernelFile& file, const storage::Part& part,
                         SmallVector<graph::Define, 8> defines) const {
    return {.file = &file,
            .call = &call,
            .defines = std::move(defines),
            .start = start,
            .store = {&store, elements(part, columns())}};
  }
};

/// Whether the functions and the elements allow tiles.
bool may_tile(const graph::Call& call);

/// Whether a call in chunks has tiles take a few rows of the right input at a time.
bool has_large_right(const graph::Call& call);

/// Packs the inputs, and keeps a tile of results in each work-item's registers. Returns false,
/// having run nothing, if a device does not allow that.
bool run_tiled(const Pairs& pairs);

/// Computes one pair at a time from the inputs in memory, and each just once.
void run_direct(const Pairs& pairs);

/// One of the two, as suits the call.
inline void run_pairs(const Pairs& pairs) {
  if (!may_tile(pairs.call) || !run_tiled(pairs)) run_direct(pairs);
}

/// See `Node::condensing_cost`.
std::optional<std::size_t> cost_of_a_pair(const graph::Call& call);

/// Folds stretches of each row or column of the result, which the store hook's one fold is given,
/// and stores nothing else.
graph::Condensed condense(const Pairs& pairs, bool along_rows);

/// The same for long lines, whose time goes on the tiles: it stores and folds a band of rows at a
/// time. Gives nothing, having run nothing, where that does not suit.
std::optional<graph::Condensed> condense_in_bands(const Pairs& pairs, bool along_rows);

}  // namespace ossicle::skeletons
