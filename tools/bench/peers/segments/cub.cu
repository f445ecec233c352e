#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/sequence.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include <bit>

#include "peers/cuda.cuh"
#include "peers/segments/segments.hpp"

namespace bench::ragged {
namespace {

using namespace nvidia;

/// Aligned, so that CUB moves it in two loads.
struct alignas(16) WideSums : Sums {};

struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
  __device__ WideSums operator()(WideSums a, const WideSums& b) const {
    for (int k = 0; k < 8; ++k) a.of[k] += b.of[k];
    return a;
  }
};

Array<int> owners_of(const Offsets& offsets) {
  const Array<int> list = array_of(*offsets.list), owners(offsets.elements());
  const thrust::counting_iterator<int> first(0);
  thrust::upper_bound(thrust::device, list.begin(), list.end(), first, first + offsets.elements(),
                      owners.begin());
  return owners;
}

}  // namespace

Trial cub_sums(Data& data, const Offsets& offsets) {
  const Floats x = array_of(data.x()), sums(offsets.count());
  const Array<int> list = array_of(*offsets.list);
  return array_trial(data, sums, with_scratch([=](void* scratch, std::size_t& bytes) {
                       return cub::DeviceSegmentedReduce::Sum(scratch, bytes, x.begin(),
                                                              sums.begin(), offsets.count(),
                                                              list.begin(), list.begin() + 1);
                     }));
}

Trial cub_sums_by_key(Data& data, const Offsets& offsets) {
  const Floats x = array_of(data.x()), sums(offsets.count());
  const Array<int> owners = owners_of(offsets), keys(offsets.count()), runs(1);
  return array_trial(data, sums,
                     with_scratch([=, size = static_cast<int>(offsets.elements())](
                                      void* scratch, std::size_t& bytes) {
                       return cub::DeviceReduce::ReduceByKey(scratch, bytes, owners.begin(),
                                                             keys.begin(), x.begin(), sums.begin(),
                                                             runs.begin(), Add{}, size);
                     }));
}

Trial cub_scan_by_key(Data& data, const Offsets& offsets) {
  const Floats x = array_of(data.x()), sums(offsets.elements());
  const Array<int> owners = owners_of(offsets);
  return array_trial(data, sums,
                     with_scratch([=, size = static_cast<int>(offsets.elements())](
                                      void* scratch, std::size_t& bytes) {
                       return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, owners.begin(),
                                                                 x.begin(), sums.begin(), size);
                     }));
}

Trial cub_sort(Data& data, Input<float>& keys, const Offsets& offsets) {
  const Floats x = array_of(keys), sorted(offsets.elements());
  const Array<int> list = array_of(*offsets.list);
  return array_trial(data, sorted, with_scratch([=](void* scratch, std::size_t& bytes) {
                       return cub::DeviceSegmentedSort::StableSortKeys(
                           scratch, bytes, x.begin(), sorted.begin(), offsets.elements(),
                           offsets.count(), list.begin(), list.begin() + 1);
                     }));
}

Trial cub_groups(Data& data, const Integers& bins, std::size_t count, bool moves_values) {
  const int size = static_cast<int>(bins->host().size()), bits = std::bit_width(count);
  const Floats x = array_of(data.x());
  const auto* values = reinterpret_cast<const WideSums*>(x.begin());
  const Array<int> keys = array_of(*bins), sorted(size), distinct(count), runs(1);
  const Array<WideSums> totals(count);
  const auto trial = [&](const auto& from, const auto& to, auto in_order) {
    const auto sort = with_scratch([=](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.begin(), sorted.begin(), from,
                                             to.begin(), size, 0, bits);
    });
    const auto reduce = with_scratch([=](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::ReduceByKey(scratch, bytes, sorted.begin(), distinct.begin(),
                                            in_order, totals.begin(), runs.begin(), Add{}, size);
    });
    return array_trial(data, totals, [=] {
      sort();
      reduce();
    });
  };
  if (moves_values) {
    const Array<WideSums> moved(size);
    return trial(values, moved, moved.begin());
  }
  const Array<int> positions(size), order(size);
  thrust::sequence(thrust::device, positions.begin(), positions.end());
  Trial by_positions =
      trial(positions.begin(), order, thrust::make_permutation_iterator(values, order.begin()));
  by_positions.prepare = [positions] {};  // keeps them alive
  return by_positions;
}

}  // namespace bench::ragged
