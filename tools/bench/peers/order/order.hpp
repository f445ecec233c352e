#pragma once

#include <cstdint>
#include <memory>

#include "peers/peer.hpp"

namespace bench::order {

using Key = std::uint32_t;
using Keys = std::shared_ptr<Input<Key>>;

enum class Combination : std::uint8_t { merge, set_union, set_intersection, set_difference };

/// The k least, in order.
Trial standard_top(const Keys& x, std::size_t k);
Trial cub_sorted_top(Data& data, const Keys& x, std::size_t k);

/// Lower bounds, of 64 bits.
Trial host_bounds(const Keys& sorted, const Keys& queries);
Trial thrust_bounds(Data& data, const Keys& sorted, const Keys& queries);

Trial standard_combination(const Keys& a, const Keys& b, Combination how);
Trial thrust_combination(Data& data, const Keys& a, const Keys& b, Combination how);

}  // namespace bench::order
