#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "peers/peer.hpp"

namespace bench::keyed {

/// Sums of `Data::x` over runs of equal keys. A Trial's result is the runs' keys, then their sums.
struct Work {
  explicit Work(std::size_t size) : keys(size) {}

  Input<int> keys;
  /// Room for a Trial's result.
  std::vector<std::byte> result;

  /// Makes room for this many runs, and returns where their sums begin.
  std::byte* resize_result(std::size_t runs) {
    result.assign(runs * (sizeof(int) + sizeof(float)), std::byte{0xff});
    return result.data() + runs * sizeof(int);
  }
};

Trial cub(Data& data, const std::shared_ptr<Work>& work);
Trial boost_compute(Data& data, const std::shared_ptr<Work>& work,
                    const std::shared_ptr<opencl::Device>& device);

}  // namespace bench::keyed
