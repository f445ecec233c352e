#include "common/segment_map.hpp"

#include <bit>

#include <ossicle/detail/rehearsal.hpp>

#include "support/text.hpp"

namespace ossicle::skeletons {

graph::Launch& SegmentMap::bind(graph::Launch& launch, Range part) const {
  if (!heads || graph::chunking() == graph::Chunking::none) part = {0, elements};
  const Range words{part.begin / 32, part.end / 32 + 2};
  return launch.table("heads", heads.get(), words)
      .table("before", before.get(), words)
      .table("starts", starts.get(),
             {segment_of(part.begin), std::min(segment_of(part.end) + 1, count) + 1});
}

std::size_t SegmentMap::segment_of(std::size_t element) const {
  if (element == 0) return 0;
  if (element >= elements) return count;
  std::uint32_t word = 0;
  std::size_t earlier = 0;
  heads->get(element / 32, &word);
  before->get(element / 32, &earlier);
  return earlier + std::popcount(word << (31 - element % 32)) - 1;
}

void check_covers(const graph::Function& function, const detail::Segmentation& segments,
                  std::size_t size) {
  // In a rehearsal, all offsets turn into zeros.
  if (size == segments.elements() || detail::Rehearsal::current() != nullptr) return;
  graph::refuse(function, text("the segments have ", count_of(segments.elements(), "element"),
                               ", but the input has ", size));
}

}  // namespace ossicle::skeletons
