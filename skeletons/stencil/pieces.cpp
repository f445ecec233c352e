#include "stencil/pieces.hpp"

#include "launch/conveyor.hpp"

namespace ossicle::skeletons {
namespace {

// A Vector's interior begins on a whole pack.
constexpr std::size_t aligned_elements = 16;

}  // namespace

SmallVector<Piece> split_parts(const graph::Call& call, const Window& window, std::size_t steps) {
  const std::size_t count = call.shape.slabs();
  const auto axis = static_cast<std::size_t>(call.shape.rank) - 1;
  const std::size_t before = steps * window.halo.before[axis];
  const std::size_t after = steps * window.halo.after[axis];
  const bool wraps = window.border == Border::wrap;
  const bool one_memory = call.ranks == nullptr && graph::chunking() == graph::Chunking::none &&
                          (call.partition.size() == 1 ||
                           std::ranges::all_of(call.partition, [](const storage::Part& part) {
                             return part.device->shares_host_memory();
                           }));

  const auto reads_of = [&](Range slabs) -> Range {
    if (!wraps)
      return {slabs.begin - std::min(slabs.begin, before), std::min(slabs.end + after, count)};
    const std::size_t size = before + slabs.size() + after;
    if (size >= count) return {0, count};
    const std::size_t begin = (slabs.begin + count - before) % count;
    return one_memory && begin + size > count ? Range{0, count} : Range{begin, begin + size};
  };

  SmallVector<Piece> pieces;
  for (const storage::Part& part : call.partition) {
    const Range own{part.range.begin / call.shape.slab_size(),
                    part.range.end / call.shape.slab_size()};
    // With a lopsided reach, the slabs that wait for a neighbour are not those that it waits for.
    const std::size_t thickness =
        round_up(std::max(before, after), axis == 0 ? aligned_elements : 1);
    if (one_memory || graph::is_streaming() || thickness == 0 || own.size() <= 2 * thickness ||
        call.runs_item_by_item()) {
      pieces.push_back({part, own, reads_of(own), !one_memory && thickness > 0});
      continue;
    }
    const Range interior{own.begin + (wraps || own.begin > 0 ? thickness : 0),
                         own.end - (wraps || own.end < count ? thickness : 0)};
    pieces.insert(pieces.begin(), {part, interior, own, false});
    for (const Range edge : {Range{own.begin, interior.begin}, Range{interior.end, own.end}}) {
      if (!edge.empty()) pieces.push_back({part, edge, reads_of(edge), true});
    }
  }
  return pieces;
}

}  // namespace ossicle::skeletons
