#pragma once

#include <cstdint>
#include <memory>

#include "peers/peer.hpp"

// A result is the sorted keys, followed by their values if there are any.
namespace bench::sorting {

struct Records {
  explicit Records(std::size_t count)
      : size(count), keys(count), positions(count), result(untouched<std::uint32_t>(2 * count)) {}

  Bytes result_bytes(std::size_t arrays) const {
    return std::as_bytes(std::span(result.get(), arrays * size));
  }

  std::size_t size;
  Input<std::uint32_t> keys;
  /// The values: 0, 1, 2 and so on.
  Input<std::uint32_t> positions;
  /// Room to download a result to.
  std::shared_ptr<std::uint32_t[]> result;
};
using Shared = std::shared_ptr<Records>;

Trial standard_sort(const Shared& records, bool pairs);
Trial standard_stable_sort(const Shared& records);
Trial boost_compute_sort(const Shared& records, const std::shared_ptr<opencl::Device>& device,
                         bool pairs);
Trial cub_radix_sort(const Shared& records, bool pairs);
Trial cub_merge_sort(const Shared& records);

}  // namespace bench::sorting
