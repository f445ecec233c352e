#pragma once

#include "ir/pipeline.hpp"

namespace ossicle::skeletons {

/// Whole rows on one device, and where the totals of their lines belong.
struct LineJob {
  storage::Part part;
  std::size_t width;
  Range target;
  /// See `graph::Stored`.
  Range extent = {};

  std::size_t height() const { return part.range.size() / width; }
};

/// Folds each row or column that a load hook yields, with the function of a Reduce's call.
void fold_lines(const graph::Call& call, bool rows, const graph::Folding& how,
                const graph::Pipeline& load, const SmallVector<LineJob>& jobs,
                const graph::Pipeline& store);

}  // namespace ossicle::skeletons
