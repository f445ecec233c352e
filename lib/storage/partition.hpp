#pragma once

#include <ossicle/detail/shape.hpp>
#include <ossicle/distribution.hpp>

#include "runtime/device.hpp"
#include "support/range.hpp"

namespace ossicle::storage {

/// The elements that one device works on.
struct Part {
  runtime::Device* device = nullptr;
  Range range;

  bool operator==(const Part&) const = default;
};

/// Parts in order, none of them empty.
using Partition = SmallVector<Part, 2>;

/// Splits this rank's block of a shape among its devices.
Partition partition(const runtime::DeviceSet& devices, const Distribution& distribution,
                    const detail::Shape& shape);

/// The range of `device`, which is empty if it has no part.
Range range_of(const Partition& partition, const runtime::Device& device);

}  // namespace ossicle::storage
