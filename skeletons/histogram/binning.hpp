#pragma once

#include "common/totals.hpp"
#include "ir/group.hpp"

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

  SmallVector<graph::Define, 8> defines() const {
    return {{"OSC_WEIGHTED", weighted ? 1U : 0U},
            {"OSC_ROUNDING", rounding ? 1U : 0U},
            {"OSC_FRACTION", fraction}};
  }
  /// That of a table which holds the sum of others.
  Format widened() const { return weighted ? *this : Format{.digits = 2, .words = 2}; }
  graph::Launch& describe_to(graph::Launch& launch) const {
    return launch.number("digits", digits).number("words", words).number("lowest", lowest);
  }
};

/// Tables of one sum a bin, which add up to the histogram.
struct Tables {
  Format format;
  std::size_t table_words = 0;
  std::size_t count = 0;
  std::shared_ptr<graph::Value> value = nullptr;

  Range words_of(Range range) const { return {range.begin * table_words, range.end * table_words}; }
};

/// Whether the weights are read once before the pass that adds them up. On a cluster it may be so
/// all the same.
bool inspects_weights(const graph::Call& call, bool repeatable);

/// A second input holds the weights. Collective.
Format format_for(const graph::Call& call, const graph::Pipeline& load, bool repeatable);

/// Calls the functions of the group's lead and its twins for each element of these parts, and
/// returns the tables of each.
SmallVector<Tables, 1> fill_tables(const graph::Group& group, const Format& format,
                                   const storage::Partition& parts, Folds& folds);

}  // namespace ossicle::skeletons
