#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "peers/cuda.cuh"
#include "peers/widths/widths.hpp"

namespace bench::widths {

using namespace nvidia;

template <class T>
Trial nvidia_library(Data& data, std::span<const T> x, Work work) {
  const Array<T> from(x.size()), to(x.size());
  from.copy_from(x.data());
  // The kernels write these straight to the host, which spares a copy.
  struct Outcome {
    T sum;
    int count;
  };
  const auto outcome = pinned<Outcome>();
  const auto size = static_cast<int>(x.size());
  outcome->count = size;

  const auto run = [=](void* scratch, std::size_t& bytes) {
    if (work == Work::map) {
      thrust::transform(thrust::cuda::par_nosync, from.begin(), from.end(), to.begin(), Twice{});
    } else if (work == Work::sum) {
      require(cub::DeviceReduce::Reduce(scratch, bytes, from.begin(), &outcome->sum, size, Plus{},
                                        T{}));
    } else if (work == Work::scan) {
      require(
          cub::DeviceScan::InclusiveScan(scratch, bytes, from.begin(), to.begin(), Plus{}, size));
    } else {
      require(cub::DeviceSelect::If(scratch, bytes, from.begin(), to.begin(), &outcome->count, size,
                                    HasBit{}));
    }
  };
  std::size_t needed = 1;
  run(nullptr, needed);
  const Array<char> scratch(needed);
  const Trial whole = array_trial(data, to, [=] {
    std::size_t bytes = scratch.bytes();
    run(scratch.begin(), bytes);
  });
  return {whole.run, [=] {
            return work == Work::sum ? bytes_of(outcome->sum)
                                     : whole.result().first(outcome->count * sizeof(T));
          }};
}

template Trial nvidia_library(Data&, std::span<const std::uint8_t>, Work);
template Trial nvidia_library(Data&, std::span<const std::uint64_t>, Work);
template Trial nvidia_library(Data&, std::span<const Triple>, Work);

}  // namespace bench::widths
