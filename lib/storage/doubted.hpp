#pragma once

#include <vector>

#include "runtime/doubts.hpp"
#include "support/range.hpp"

namespace ossicle::storage {

/// Which elements of a storage depend on which checks. It is nearly always empty, or one range.
class Doubted {
 public:
  bool empty() const { return entries_.empty(); }

  runtime::Doubts within(Range range) const;
  void add(Range range, const runtime::Doubts& doubts);
  /// For elements that have been replaced.
  void remove(Range range);

  /// Throws if a check has failed for any of the range, and otherwise removes it.
  void verify(Range range);

 private:
  struct Entry {
    Range range;
    runtime::Doubts doubts;
  };

  std::vector<Entry> entries_;
};

}  // namespace ossicle::storage
