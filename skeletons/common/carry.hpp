#pragma once

#include <functional>

#include "ir/call.hpp"

namespace ossicle::skeletons {

/// What a first pass leaves: one entry, such as a total, for each share of each part.
struct Shares {
  std::shared_ptr<graph::Value> entries;
  /// Where each part's entries are.
  storage::Partition parts;
  /// For each part, the number of elements in a share.
  SmallVector<std::size_t> sizes;

  std::size_t count() const { return parts.empty() ? 0 : parts.back().range.end; }
  /// Adds a part with this many shares, and returns the place of its entries.
  Range add(runtime::Device* device, std::size_t shares, std::size_t size) {
    sizes.push_back(size);
    return parts.emplace_back(storage::Part{device, {count(), count() + shares}}).range;
  }
};

/// Runs through all entries on one device, and returns a value that says for each share what came
/// before it. That value's last element is an entry for all of them.
using Join = std::function<std::shared_ptr<graph::Value>(const Shares&)>;

/// Carries totals across shares, parts and ranks, and returns what `join` made of them. Each
/// earlier rank becomes one more share before this rank's own. `shares.entries` may have spare room
/// at its end, which is kept. Collective.
std::shared_ptr<graph::Value> carry(const graph::Call& call, Shares& shares,
                                    std::size_t entry_bytes, const Join& join);

/// The same for the shares of one chunk after the other.
class Carry {
 public:
  explicit Carry(Join join) : join_(std::move(join)) {}

  std::shared_ptr<graph::Value> next(Shares& shares);

 private:
  Join join_;
  std::shared_ptr<graph::Value> joined_;
};

}  // namespace ossicle::skeletons
