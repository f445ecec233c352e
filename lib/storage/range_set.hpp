#pragma once

#include "support/range.hpp"
#include "support/small_vector.hpp"

namespace ossicle::storage {

/// A set of elements, as sorted ranges that do not touch. There are rarely more than three.
class RangeSet {
 public:
  RangeSet() = default;
  explicit RangeSet(Range range) { add(range); }

  bool empty() const { return ranges_.empty(); }
  std::size_t size() const { return ranges_.size(); }
  auto begin() const { return ranges_.begin(); }
  auto end() const { return ranges_.end(); }

  bool contains(Range range) const;
  RangeSet within(Range range) const;

  void add(Range range);
  void remove(Range range);
  void remove(const RangeSet& other);

 private:
  SmallVector<Range, 2> ranges_;
};

}  // namespace ossicle::storage
