#pragma once

#include <memory>

#include "peers/peer.hpp"

// The elements are the first of `Data::x`, unless a function is given others.
namespace bench::ragged {

using Integers = std::shared_ptr<Input<int>>;

struct Offsets {
  std::size_t count() const { return list->host().size() - 1; }
  std::size_t elements() const { return list->host().back(); }

  Integers list;
};

/// Eight of `Data::x` at a time.
struct Sums {
  float of[8];
};

Trial host_sums(Data& data, const Offsets& offsets);
Trial host_scan(Data& data, const Offsets& offsets);
Trial host_sort(Input<float>& keys, const Offsets& offsets);
/// The matrix's entries times `Data::y`.
Trial host_product(Data& data, const Offsets& rows, const Integers& columns);
Trial host_groups(Data& data, const Integers& bins, std::size_t count);

Trial cub_sums(Data& data, const Offsets& offsets);
/// These two get each element's segment as its key, for nothing.
Trial cub_sums_by_key(Data& data, const Offsets& offsets);
Trial cub_scan_by_key(Data& data, const Offsets& offsets);
Trial cub_sort(Data& data, Input<float>& keys, const Offsets& offsets);
Trial cusparse_product(Data& data, const Offsets& rows, const Integers& columns);
/// Sorts by the bits that the bins use, and reduces by key. No bin is empty. The sort moves the
/// values, or else their positions.
Trial cub_groups(Data& data, const Integers& bins, std::size_t count, bool moves_values);

}  // namespace bench::ragged
