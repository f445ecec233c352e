#include "storage/partition.hpp"

#include "runtime/ranks.hpp"

namespace ossicle::storage {

Partition partition(const runtime::DeviceSet& devices, const Distribution& distribution,
                    const detail::Shape& shape) {
  Partition parts;
  const runtime::Ranks* ranks = devices.ranks();
  const Range slabs = ranks != nullptr ? ranks->block(shape.slabs()) : Range{0, shape.slabs()};
  const Range block{slabs.begin * shape.slab_size(), slabs.end * shape.slab_size()};
  if (devices.size() == 1 && distribution.fits(1)) {
    if (!block.empty()) parts.push_back({&devices[0], block});
    return parts;
  }
  const std::vector<std::size_t> sizes = distribution.part_sizes(slabs.size(), devices.size());
  Range range{block.begin, block.begin};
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
