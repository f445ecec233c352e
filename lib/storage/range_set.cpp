#include "storage/range_set.hpp"

namespace ossicle::storage {

bool RangeSet::contains(Range range) const {
  const auto found = std::ranges::lower_bound(ranges_, range.end, {}, &Range::end);
  return range.empty() || (found != ranges_.end() && found->contains(range));
}

RangeSet RangeSet::within(Range range) const {
  RangeSet result;
  for (auto own = std::ranges::upper_bound(ranges_, range.begin, {}, &Range::end);
       own != ranges_.end() && own->begin < range.end; ++own) {
    result.add(intersection(*own, range));
  }
  return result;
}

void RangeSet::add(Range range) {
  if (contains(range)) return;
  const auto first = std::ranges::lower_bound(ranges_, range.begin, {}, &Range::end);
  auto last = first;
  for (; last != ranges_.end() && last->begin <= range.end; ++last) range = hull(range, *last);
  ranges_.insert(ranges_.erase(first, last), range);
}

void RangeSet::remove(Range range) {
  const auto first = std::ranges::upper_bound(ranges_, range.begin, {}, &Range::end);
  auto last = first;
  while (last != ranges_.end() && last->begin < range.end) ++last;
  if (first == last || range.empty()) return;
  const Range touched = hull(*first, *(last - 1));
  ranges_.erase(first, last);
  if (touched.begin < range.begin) add({touched.begin, range.begin});
  if (range.end < touched.end) add({range.end, touched.end});
}

void RangeSet::remove(const RangeSet& other) {
  for (const Range& range : other) remove(range);
}

}  // namespace ossicle::storage
