#pragma once

#include "all_pairs/packer.hpp"

namespace ossicle::skeletons {

/// Folds a result of a few columns, such as a matrix times a vector, straight from the left input.
class Thin {
 public:
  explicit Thin(const Pairs& pairs)
      : pairs_(pairs), left_(graph::Pipeline::loading(pairs.call.inputs[0])) {}

  /// Returns false if tiles suit the sizes better.
  bool add(graph::Launches& launches, const storage::Part& part, const Packer& right);

 private:
  const Pairs& pairs_;
  graph::Pipeline left_;
  SmallVector<std::shared_ptr<graph::Value>> panels_;
};

}  // namespace ossicle::skeletons
