#include <cub/device/device_histogram.cuh>

#include <vector>

#include "peers/cuda.cuh"
#include "peers/histogram/histogram.hpp"

namespace bench::histogram {

using namespace nvidia;

// With 32-bit counts, which CUB is fastest with.
Trial cub_even(Input<float>& x) {
  const Floats samples = array_of(x);
  const Array<unsigned> counts(bins);
  const auto run = [=, size = static_cast<int>(x.host().size())](void* scratch,
                                                                 std::size_t& bytes) {
    require(cub::DeviceHistogram::HistogramEven(scratch, bytes, samples.begin(), counts.begin(),
                                                bins + 1, 0.0f, 1.0f, size));
  };
  std::size_t needed = 0;
  run(nullptr, needed);
  const Array<char> scratch(needed);
  const auto wide = std::make_shared<std::vector<std::uint64_t>>();
  return {[=] {
            std::size_t bytes = scratch.bytes();
            run(scratch.begin(), bytes);
            wait();
          },
          [=] {
            std::vector<unsigned> narrow(bins);
            require(cudaMemcpy(narrow.data(), counts.begin(), counts.bytes(), cudaMemcpyDefault));
            wide->assign(narrow.begin(), narrow.end());
            return Bytes(reinterpret_cast<const std::byte*>(wide->data()),
                         bins * sizeof(std::uint64_t));
          }};
}

}  // namespace bench::histogram
