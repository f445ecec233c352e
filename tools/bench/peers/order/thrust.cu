#include <thrust/binary_search.h>
#include <thrust/merge.h>
#include <thrust/set_operations.h>
#include <thrust/system/cuda/execution_policy.h>
#include <cub/device/device_radix_sort.cuh>

#include "peers/cuda.cuh"
#include "peers/order/order.hpp"

namespace bench::order {

using namespace nvidia;

Trial cub_sorted_top(Data& data, const Keys& x, std::size_t k) {
  const int size = static_cast<int>(x->host().size());
  const Array<Key> keys = array_of(*x), sorted(size), least(std::min<std::size_t>(k, size));
  const auto sort = with_scratch([=](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.begin(), sorted.begin(), size);
  });
  return array_trial(data, least, [=] {
    sort();
    least.copy_from(sorted.begin());
  });
}

Trial thrust_bounds(Data& data, const Keys& sorted, const Keys& queries) {
  const Array<Key> table = array_of(*sorted), wanted = array_of(*queries);
  const Array<std::int64_t> bounds(queries->host().size());
  return array_trial(data, bounds, [=] {
    thrust::lower_bound(thrust::cuda::par_nosync, table.begin(), table.end(), wanted.begin(),
                        wanted.end(), bounds.begin());
  });
}

Trial thrust_combination(Data& data, const Keys& a, const Keys& b, Combination how) {
  const Array<Key> x = array_of(*a), y = array_of(*b), result(a->host().size() + b->host().size());
  const auto end = std::make_shared<Key*>();
  Trial trial = array_trial(data, result, [=, scratch = std::make_shared<Scratch>()] {
    const auto policy = thrust::cuda::par_nosync(*scratch);
#define COMBINED(algorithm) \
  thrust::algorithm(policy, x.begin(), x.end(), y.begin(), y.end(), result.begin())
    *end = how == Combination::merge              ? COMBINED(merge)
           : how == Combination::set_union        ? COMBINED(set_union)
           : how == Combination::set_intersection ? COMBINED(set_intersection)
                                                  : COMBINED(set_difference);
  });
  trial.result = [=, all = trial.result] {
    return all().first((*end - result.begin()) * sizeof(Key));
  };
  return trial;
}

}  // namespace bench::order
