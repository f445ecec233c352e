#pragma once

#include <ossicle/reduce.hpp>

#include "reduce/totals.hpp"

namespace ossicle::skeletons {

/// Folds each row or column of the call's input, a matrix that is not empty, into `result`.
void fold_lines(const graph::Call& call, detail::Lines lines, const Folding& folding,
                graph::Value& result);

}  // namespace ossicle::skeletons
