#include "storage/doubted.hpp"

#include <utility>

namespace ossicle::storage {

runtime::Doubts Doubted::within(Range range) const {
  runtime::Doubts all;
  for (const Entry& entry : entries_) {
    if (entry.range.overlaps(range)) all.add(entry.doubts);
  }
  return all;
}

void Doubted::add(Range range, const runtime::Doubts& doubts) {
  if (doubts.empty() || range.empty()) return;
  // Work on slice after slice leaves an entry for each, until its checks have passed.
  if (entries_.size() == entries_.capacity()) {
    for (Entry& entry : entries_) entry.doubts.add(std::exchange(entry.doubts, {}));
    std::erase_if(entries_, [](const Entry& entry) { return entry.doubts.empty(); });
  }
  auto same = std::ranges::find(entries_, range, &Entry::range);
  if (same == entries_.end()) same = entries_.insert(same, {range, {}});
  same->doubts.add(doubts);
}

void Doubted::remove(Range range) {
  std::vector<Entry> rests;
  std::erase_if(entries_, [&](const Entry& entry) {
    if (!entry.range.overlaps(range)) return false;
    if (entry.range.begin < range.begin)
      rests.push_back({{entry.range.begin, range.begin}, entry.doubts});
    if (range.end < entry.range.end) rests.push_back({{range.end, entry.range.end}, entry.doubts});
    return true;
  });
  for (const Entry& rest : rests) add(rest.range, rest.doubts);
}

void Doubted::verify(Range range) {
  runtime::Doubts doubts = within(range);
  if (!doubts.empty()) doubts.verify();
  // What one check covers has passed as a whole.
  std::erase_if(entries_, [&](const Entry& entry) { return entry.range.overlaps(range); });
}

}  // namespace ossicle::storage
