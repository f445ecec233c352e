#include <cub/device/device_select.cuh>

#include "peers/cuda.cuh"
#include "peers/filter/filter.hpp"

namespace bench::filter {
namespace {

using namespace nvidia;

struct Below {
  float limit;

  __device__ bool operator()(float v) const { return v < limit; }
};

}  // namespace

Trial cub_select(Data& data, Input<float>& x, float limit) {
  const Floats from = array_of(x), to(data.size());
  // The kernel writes the count straight to the host, which spares a copy.
  const auto count = pinned<int>();
  const auto run = [=, size = static_cast<int>(data.size())](void* scratch, std::size_t& bytes) {
    require(cub::DeviceSelect::If(scratch, bytes, from.begin(), to.begin(), count.get(), size,
                                  Below{limit}));
  };
  std::size_t needed = 0;
  run(nullptr, needed);
  const Array<char> scratch(needed);
  const Trial whole = array_trial(data, to, [=] {
    std::size_t bytes = scratch.bytes();
    run(scratch.begin(), bytes);
  });
  return {whole.run, [=] { return whole.result().first(*count * sizeof(float)); }};
}

}  // namespace bench::filter
