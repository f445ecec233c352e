#include "peers/histogram/histogram.hpp"

#include <algorithm>
#include <stdexcept>

#include <ossicle/histogram.hpp>

#include "rows/ours.hpp"
#include "rows/rows.hpp"
#include "uniform.hpp"

namespace bench {
namespace {

/// Uniform floats, but with `hot` of them moved into one bin.
std::shared_ptr<Input<float>> skewed(Data& data, float hot) {
  const std::size_t size = data.size();
  const auto input = std::make_shared<Input<float>>(size);
  const float* even = uniform(data).data();
  float* elements = input->data();
#pragma omp parallel for
  for (std::size_t i = 0; i < size; ++i) elements[i] = even[size - 1 - i] < hot ? 0.3f : even[i];
  return input;
}

Check counts_of(std::span<const float> x) {
  std::vector<std::uint64_t> expected(histogram::bins);
  std::uint64_t* counts = expected.data();
  for (const float *v = x.data(), *end = v + x.size(); v != end; ++v)
    ++counts[static_cast<int>(*v * histogram::bins)];
  return [expected](Bytes result) {
    if (!std::ranges::equal(result, std::as_bytes(std::span(expected)))) {
      throw std::runtime_error("wrong result: other counts than a plain loop gives");
    }
  };
}

template <int HotPercent>
Contest count(Data& data, const Peers& peers) {
  const std::shared_ptr<Input<float>> x = skewed(data, HotPercent / 100.0f);
  const ossicle::Histogram<float> even{
      "long func(float v, float bins) { return floor(v * bins); }"};
  const auto counts = std::make_shared<ossicle::Vector<std::uint64_t>>();
  Contest contest{.elements = data.size(),
                  .bytes = x->host().size_bytes(),
                  .check = counts_of(x->host()),
                  .ours = {[even, counts, x] {
                             even(ossicle::out(*counts), vector_of(*x), histogram::bins,
                                  histogram::bins);
                             finish();
                           },
                           [counts] { return std::as_bytes(counts->read()); }}};
  if (peers.host) contest.against("OpenMP", [x] { return histogram::open_mp(*x); });
  if constexpr (built_with_cuda) {
    if (peers.cuda) contest.against("CUB", [x] { return histogram::cub_even(*x); });
  }
  return contest;
}

const Family family{90,
                    {
                        {"histogram/even", Row::bandwidth, "Count floats in 256 bins", count<0>},
                        {"histogram/skewed", Row::bandwidth, "With 90% in one bin", count<90>},
                        {"histogram/one", Row::bandwidth, "With all in one bin", count<100>},
                    }};

}  // namespace
}  // namespace bench
