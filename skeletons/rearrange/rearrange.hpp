#pragma once

#include "ir/group.hpp"

namespace ossicle::skeletons {

/// Throws ArgumentError, with the first culprit, unless every index is from 0 to `size - 1`.
/// It waits for the devices, unless the indices are positions or the size is 0.
void check_indices(const graph::Function& operation, const graph::Argument& indices,
                   std::size_t size);

/// A call in which each device needs all of the first input for its own part of the result.
class RearrangingNode : public graph::Node {
 public:
  using Node::Node;

  const char* refuses(std::size_t input, const graph::Producers& producers) const override;

 protected:
  storage::Partition own_parts() const {
    return storage::partition(*call.devices, call.distribution, call.result_shape);
  }
};

}  // namespace ossicle::skeletons
