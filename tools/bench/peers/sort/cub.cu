#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include <vector>

#include "peers/cuda.cuh"
#include "peers/sort/peers.hpp"

namespace bench::sorting {
namespace {

using nvidia::array_of;
using nvidia::require;
using Numbers = nvidia::Array<std::uint32_t>;

struct Less {
  __device__ bool operator()(std::uint32_t a, std::uint32_t b) const { return a < b; }
};

template <class Sort>
Trial trial(const Shared& records, const std::vector<Numbers>& results, const Sort& sort) {
  return {[run = nvidia::with_scratch(sort)] {
            run();
            nvidia::wait();
          },
          [records, results] {
            for (std::size_t k = 0; k < results.size(); ++k) {
              require(cudaMemcpy(records->result.get() + k * records->size, results[k].begin(),
                                 results[k].bytes(), cudaMemcpyDefault));
            }
            return records->result_bytes(results.size());
          }};
}

}  // namespace

Trial cub_radix_sort(const Shared& records, bool pairs) {
  const int size = static_cast<int>(records->size);
  const Numbers keys = array_of(records->keys);
  const Numbers sorted(records->size);
  if (!pairs) {
    return trial(records, {sorted}, [=](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.begin(), sorted.begin(), size);
    });
  }
  const Numbers values = array_of(records->positions);
  const Numbers moved(records->size);
  return trial(records, {sorted, moved}, [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.begin(), sorted.begin(),
                                           values.begin(), moved.begin(), size);
  });
}

Trial cub_merge_sort(const Shared& records) {
  const int size = static_cast<int>(records->size);
  const Numbers keys = array_of(records->keys);
  const Numbers sorted(records->size);
  return trial(records, {sorted}, [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeysCopy(scratch, bytes, keys.begin(), sorted.begin(),
                                                    size, Less{});
  });
}

}  // namespace bench::sorting
