#pragma once

#include "graph/launch.hpp"

namespace ossicle::skeletons {

/// How a bin's sum is kept in 32-bit words.
///
/// | Sum of          | Words |
/// | counts          | 1; no table gets more elements than that holds |
/// | integer weights | 2 digits |
/// | floats, exactly | the digits of an integer, and a word of flags if some are not finite |
/// | floats, rounded | 1 float |
struct Format {
  bool weighted = false;
  bool rounding = false;
  /// For exact sums, the weights' bits after the point, and the place of the first digit's lowest
  /// bit, where the least positive weight has place 0.
  std::size_t fraction = 0;
  std::size_t lowest = 0;
  std::size_t digits = 1;
  std::size_t words = 1;

  SmallVector<graph::Define> defines() const {
    return {{"OSC_WEIGHTED", weighted ? 1U : 0U},
            {"OSC_ROUNDING", rounding ? 1U : 0U},
            {"OSC_FRACTION", fraction}};
  }
};

/// Tables of one sum a bin, which add up to the histogram.
struct Tables {
  Format format;
  std::size_t table_words = 0;
  std::size_t count = 0;
  std::shared_ptr<graph::Value> value = nullptr;

  /// Adds the arguments that describe the tables, for a kernel that sees those in `range`.
  graph::Launch& bind(graph::Launch& launch, Range range, graph::Access access) const {
    return launch.buffer(value.get(), words_of(range), access)
        .number(table_words)
        .number(format.digits)
        .number(format.words)
        .number(format.lowest);
  }
  Range words_of(Range range) const { return {range.begin * table_words, range.end * table_words}; }
};

/// Calls the function for each element. A second input holds the weights.
Tables fill_tables(const graph::Call& call, std::size_t bins, bool repeatable);

}  // namespace ossicle::skeletons
