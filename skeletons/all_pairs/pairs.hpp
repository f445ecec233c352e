#pragma once

#include "graph/launch.hpp"

namespace ossicle::skeletons {

/// An AllPairs call whose result has elements. Each device takes some rows of the left input and of
/// the result, and the whole right input.
struct Pairs {
  /// Its second function is the reducer, if there is one.
  const graph::Call& call;
  const graph::Extra* start;
  graph::Value* result;

  std::size_t depth() const { return call.inputs[1].shape.rows; }
  std::size_t columns() const { return call.result_shape.columns; }

  std::size_t rows(const storage::Part& part) const { return elements(part, 1).size(); }
  /// The part's rows of a matrix with `width` columns.
  Range elements(const storage::Part& part, std::size_t width) const {
    const std::size_t slab = call.shape.slab_size();
    return {part.range.begin / slab * width, part.range.end / slab * width};
  }

  graph::KernelSpec spec(const graph::KernelFile& file, SmallVector<graph::Define> defines) const {
    return {.file = &file, .call = &call, .defines = std::move(defines), .start = start};
  }
};

/// Packs the inputs, and keeps a tile of results in each work-item's registers. Returns false,
/// having run nothing, if the functions, the elements or a device do not allow that.
bool run_tiled(const Pairs& pairs);

/// Computes one pair at a time from the stored inputs, and each just once.
void run_direct(const Pairs& pairs);

}  // namespace ossicle::skeletons
