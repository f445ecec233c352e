#pragma once

#include "sort/plan.hpp"

namespace ossicle::skeletons::sorting {

/// For each part, how many of its records lie before some place in the result.
using Cut = std::vector<std::size_t>;

/// Finds the cuts at the start of each of the job's parts and at the end of the last, for keys that
/// are sorted within each part. They rise and add up to their places whatever the comparator says.
///
/// Only about the square root of the keys travel, to each rank's first device: samples narrow each
/// cut down to a window in every part, and the keys in those settle it.
class Cutter {
 public:
  explicit Cutter(const Job& job);

  /// Takes the last key of each stride from the call's next parts.
  void sample(std::span<const Part> parts, Value* keys);
  /// Collective. It waits for the devices.
  std::vector<Cut> find(Value* keys) const;

 private:
  /// For each own cut, the keys of each part among which it lies, counted from the part's start.
  std::vector<std::vector<Range>> find_windows() const;

  const Job& job_;
  std::size_t stride_;
  /// The parts' places among the samples.
  std::vector<std::size_t> bounds_{0};
  std::shared_ptr<Value> samples_;
  std::size_t next_part_;
};

}  // namespace ossicle::skeletons::sorting
