#include "peers/filter/filter.hpp"

#include <cstring>
#include <stdexcept>

#include <ossicle/filter.hpp>

#include "rows/ours.hpp"
#include "rows/rows.hpp"
#include "uniform.hpp"

namespace bench {
namespace {

template <int Percent>
Contest keep(Data& data, const Peers& peers) {
  constexpr float limit = Percent / 100.0f;
  Input<float>& x = uniform(data);
  const Trial reference = filter::standard(x, limit);
  reference.run();

  const ossicle::Filter<float> below{"bool func(float v, float limit) { return v < limit; }"};
  Contest contest{
      .elements = data.size(),
      .bytes = x.host().size_bytes() + reference.result().size(),
      .check =
          [reference](Bytes result) {
            require_size(result, reference.result().size());
            if (!result.empty() &&
                std::memcmp(result.data(), reference.result().data(), result.size()) != 0) {
              throw std::runtime_error("wrong result: other elements than std::copy_if keeps");
            }
          },
      .ours = vector_trial([below, &all = vector_of(x)](ossicle::Vector<float>& kept) {
        below(ossicle::out(kept), all, float{limit});
      })};
  contest.against("Boost.Compute",
                  [&] { return filter::boost_compute(peers.opencl, data, x, limit); });
  if (peers.host) contest.against("standard library", [&] { return filter::standard(x, limit); });
  if constexpr (built_with_cuda) {
    if (peers.cuda) contest.against("CUB", [&] { return filter::cub_select(data, x, limit); });
  }
  return contest;
}

const Family family{70,
                    {
                        {"filter/1", Row::bandwidth, "Keep a random 1% of the floats", keep<1>},
                        {"filter/50", Row::bandwidth, "Keep half", keep<50>},
                        {"filter/99", Row::bandwidth, "Keep 99%", keep<99>},
                    }};

}  // namespace
}  // namespace bench
