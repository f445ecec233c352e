#include <cub/device/device_reduce.cuh>

#include "peers/cuda.cuh"
#include "peers/keyed/keyed.hpp"

namespace bench::keyed {

Trial cub(Data& data, const std::shared_ptr<Work>& work) {
  using nvidia::Array;
  using nvidia::require;
  const auto size = static_cast<int>(data.size());
  const Array<int> keys = nvidia::array_of(work->keys), run_keys(size), count(1);
  const Array<float> x = nvidia::array_of(data.x()), sums(size);
  const auto reduce = [=](void* scratch, std::size_t& bytes) {
    require(::cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.begin(), run_keys.begin(),
                                             x.begin(), sums.begin(), count.begin(),
                                             cuda::std::plus<>{}, size));
  };
  std::size_t needed = 0;
  reduce(nullptr, needed);
  const Array<char> scratch(needed + 1);
  const auto runs = nvidia::pinned<int>();
  return {[=] {
            std::size_t bytes = scratch.bytes();
            reduce(scratch.begin(), bytes);
            require(cudaMemcpy(runs.get(), count.begin(), sizeof(int), cudaMemcpyDeviceToHost));
          },
          [=] {
            std::byte* to = work->resize_result(*runs);
            require(cudaMemcpy(work->result.data(), run_keys.begin(), *runs * sizeof(int),
                               cudaMemcpyDefault));
            require(cudaMemcpy(to, sums.begin(), *runs * sizeof(float), cudaMemcpyDefault));
            return Bytes(work->result);
          }};
}

}  // namespace bench::keyed
