#include "storage/partition.hpp"

namespace ossicle::storage {

Partition partition(const runtime::DeviceSet& devices, const Distribution& distribution,
                    const detail::Shape& shape) {
  Partition parts;
  if (devices.size() == 1 && distribution.fits(1)) {
    if (shape.size() > 0) parts.push_back({&devices[0], {0, shape.size()}});
    return parts;
  }
  const std::vector<std::size_t> sizes = distribution.part_sizes(shape.slabs(), devices.size());
  Range range;
  for (std::size_t d = 0; d < devices.size(); ++d) {
    range = {range.end, range.end + sizes[d] * shape.slab_size()};
    if (!range.empty()) parts.push_back({&devices[d], range});
  }
  return parts;
}

Range range_of(const Partition& partition, const runtime::Device& device) {
  for (const Part& part : partition) {
    if (part.device == &device) return part.range;
  }
  return {};
}

}  // namespace ossicle::storage
