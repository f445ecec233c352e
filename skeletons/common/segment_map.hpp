#pragma once

#include <ossicle/segments.hpp>

#include "launch/launch.hpp"

namespace ossicle::skeletons {

/// What segment_map.cl reads of Segments, whole on every device and rank. It knows only the
/// segments that have elements, and counts those from 0.
struct SegmentMap {
  /// Gives a launch the buffers `heads`, `before` and `starts`, which are null in an empty map.
  /// A chunk gets only what concerns its `part`.
  graph::Launch& bind(graph::Launch& launch, Range part) const;

  std::size_t bytes() const {
    return (elements / 32 + 2) * 12 + (count + 1) * sizeof(std::uint64_t);
  }

  /// That of an element, or for their number that of the segments. It may wait.
  std::size_t segment_of(std::size_t element) const;

  /// A bit for each element that begins a segment, and one for the end, in words of 32.
  std::shared_ptr<graph::Value> heads;
  /// For each word, the bits that are set before it.
  std::shared_ptr<graph::Value> before;
  /// Where those bits are.
  std::shared_ptr<graph::Value> starts;
  std::size_t count = 0;
  std::size_t elements = 0;
  std::size_t longest = 0;
};

/// Throws ArgumentError unless the segments cover an input of this size.
void check_covers(const graph::Function& function, const detail::Segmentation& segments,
                  std::size_t size);

}  // namespace ossicle::skeletons

namespace ossicle::detail {

struct SegmentTables {
  /// Those that the map shows.
  Array heads, before, starts;
  /// Set if some segments are empty.
  struct Gaps {
    std::size_t first;
    Array offsets;
    /// For each segment of the map, its number among all.
    Array numbers;
    /// The other way round. An empty one has the map's count.
    Array slots;
  };
  std::optional<Gaps> gaps;
  skeletons::SegmentMap map;

  const Array& offsets() const { return gaps ? gaps->offsets : starts; }
};

}  // namespace ossicle::detail
