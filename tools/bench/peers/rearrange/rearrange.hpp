#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "peers/peer.hpp"

// The peers check no index, and their scatter lets any of equal indices win.
namespace bench::rearrange {

enum class Direction : std::uint8_t { gather, scatter };

/// Each moves `Data::x` by a permutation.
using Order = Input<std::uint32_t>;
Trial handwritten(const std::shared_ptr<opencl::Device>& device, Data& data, Order& order,
                  Direction direction);
Trial openmp(Data& data, Order& order, Direction direction);

/// Each transposes the first elements of `Data::x`.
Trial handwritten(const std::shared_ptr<opencl::Device>& device, Data& data, std::size_t rows,
                  std::size_t columns);
Trial openmp(Data& data, std::size_t rows, std::size_t columns);

}  // namespace bench::rearrange
