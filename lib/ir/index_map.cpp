#include "ir/index_map.hpp"

#include <algorithm>
#include <cstdlib>

namespace ossicle::graph {
namespace {

// Memory moves at least this many bytes at a time.
constexpr std::size_t sector_bytes = 32;
// The caches can follow fewer columns than this side by side.
constexpr std::size_t least_transposed_columns = 16;

std::ptrdiff_t times(std::size_t count, std::ptrdiff_t stride) {
  return static_cast<std::ptrdiff_t>(count) * stride;
}

}  // namespace

IndexMap simplified(const IndexMap& map) {
  IndexMap few{map.offset, {}};
  for (const IndexMap::Axis& axis : map.axes) {
    if (axis.extent == 1) continue;
    if (!few.axes.empty() && few.axes.back().stride == times(axis.extent, axis.stride)) {
      few.axes.back() = {few.axes.back().extent * axis.extent, axis.stride};
    } else {
      few.axes.push_back(axis);
    }
  }
  if (few.axes.empty()) few.axes.push_back({1, 1});
  return few;
}

std::optional<IndexMap> as_matrix(const IndexMap& map, std::size_t columns) {
  const IndexMap::Axis& inner = map.axes.back();
  if (map.axes.size() == 2 && inner.extent == columns) return map;
  if (map.axes.size() > 1) return std::nullopt;
  return IndexMap{
      map.offset,
      {{inner.extent / columns, times(columns, inner.stride)}, {columns, inner.stride}}};
}

Range reach_of(const IndexMap& map, Range elements) {
  if (elements.empty()) return {};
  std::size_t slab = 1;
  for (const IndexMap::Axis& axis : map.axes) slab *= axis.extent;
  Range reach{map.offset, map.offset + 1};
  // Once the first and the last element differ along an axis, all later ones are used in full.
  bool is_narrow = true;
  for (const IndexMap::Axis& axis : map.axes) {
    slab /= axis.extent;
    const std::size_t first = is_narrow ? elements.begin / slab % axis.extent : 0;
    const std::size_t last = is_narrow ? (elements.end - 1) / slab % axis.extent : axis.extent - 1;
    is_narrow &= first == last;
    reach.begin += std::min(times(first, axis.stride), times(last, axis.stride));
    reach.end += std::max(times(first, axis.stride), times(last, axis.stride));
  }
  return reach;
}

bool repeats(const IndexMap& map) {
  return std::ranges::count(map.axes, 0, &IndexMap::Axis::stride) > 0;
}

bool transposes(const IndexMap& map, std::size_t element_size) {
  if (map.axes.size() != 2 || element_size > sector_bytes / 2 || repeats(map)) return false;
  const auto bytes = [&](std::size_t axis) {
    return static_cast<std::size_t>(std::abs(map.axes[axis].stride)) * element_size;
  };
  return bytes(0) < sector_bytes && bytes(1) >= sector_bytes &&
         map.axes[1].extent >= least_transposed_columns;
}

}  // namespace ossicle::graph
