#include "peers/keyed/keyed.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

/// Fills in the keys, and returns the check. The sums are exact in any order; see `Data::x`.
Check make_runs(std::span<const float> x, std::size_t longest, int* keys) {
  const auto run_keys = std::make_shared<std::vector<int>>();
  const auto sums = std::make_shared<std::vector<float>>();
  std::minstd_rand random(longest);
  const float* values = x.data();
  int key = 0;
  for (std::size_t i = 0; i < x.size();) {
    const std::size_t end = std::min(x.size(), i + 1 + random() % longest);
    key ^= static_cast<int>(random());  // never 0
    float sum = 0;
    for (; i < end; ++i) {
      keys[i] = key;
      sum += values[i];
    }
    run_keys->push_back(key);
    sums->push_back(sum);
  }
  return [=](Bytes result) {
    const std::size_t runs = sums->size();
    require_size(result, runs * (sizeof(int) + sizeof(float)));
    if (std::memcmp(result.data(), run_keys->data(), runs * sizeof(int)) != 0) {
      throw std::runtime_error("wrong result: the keys differ");
    }
    each_is(runs, [&](std::size_t i) { return (*sums)[i]; })(result.subspan(runs * sizeof(int)));
  };
}

template <std::size_t Longest>
Contest reduce_by_key(Data& data, const Peers& peers) {
  const auto work = std::make_shared<keyed::Work>(data.size());
  const Check check = make_runs(data.x().host(), Longest, work->keys.data());
  const auto runs = std::make_shared<std::tuple<ossicle::Vector<int>, ossicle::Vector<float>>>();
  const Trial ours{[runs, &keys = vector_of<int>(work->keys), &x = vector_of(data.x())] {
                     *runs = skeletons().sum.by_key(keys, x);
                     finish();
                   },
                   [runs, work] {
                     const auto& [keys, sums] = *runs;
                     parallel_copy(std::as_bytes(sums.read()), work->resize_result(keys.size()));
                     parallel_copy(std::as_bytes(keys.read()), work->result.data());
                     return Bytes(work->result);
                   }};
  const std::size_t elements = data.size() + 2 * data.size() / (Longest + 1);
  Contest contest{.elements = data.size(),
                  .bytes = elements * (sizeof(int) + sizeof(float)),
                  .check = check,
                  .ours = ours};
  if constexpr (built_with_cuda) {
    if (peers.cuda) contest.against("CUB", [&data, work] { return keyed::cub(data, work); });
  }
  return contest.against("Boost.Compute", [&data, work, device = peers.opencl] {
    return keyed::boost_compute(data, work, device);
  });
}

const Family family{
    100,
    {
        {"by_key/short", Row::bandwidth, "Sums of floats over runs of 1 to 15 equal int keys",
         reduce_by_key<15>},
        {"by_key/long", Row::bandwidth, "The same over runs of 1 to 1,000", reduce_by_key<1000>},
    }};

}  // namespace
}  // namespace bench
