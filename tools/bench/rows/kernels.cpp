#include "peers/kernels/kernels.hpp"

#include <ossicle/program.hpp>

#include "rows/launches.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using ossicle::arg;
using ossicle::out;
using ossicle::Vector;

ossicle::Kernel kernel(const char* name) { return ossicle::Program(kernels::source).kernel(name); }

template <std::size_t Launches, bool ByName>
Contest launch(Data& data, const Peers& peers) {
  const auto ours = [saxpy = kernel("saxpy"), &x = vector_of(data.x()),
                     &y = vector_of(data.y())](Vector<float>& z) {
    if (z.empty()) z.resize(x.size());
    for (std::size_t left = Launches; left-- > 0;) {
      const float a = kernels::gain(left);
      if constexpr (ByName) {
        saxpy(x.size(), arg("a", a), arg("x", x), arg("y", y), arg("z", out(z)));
      } else {
        saxpy(x.size(), out(z), x, y, a);
      }
    }
  };
  return Contest{.elements = data.size(),
                 .operations = Launches,
                 .check = is_each<formula::Saxpy>(data),
                 .ours = launching(Launches, vector_trial(ours))}
      .against("plain OpenCL", [&] { return kernels::saxpy(peers.opencl, data, Launches); });
}

Contest mirror(Data& data, const Peers& peers) {
  constexpr std::size_t group = kernels::mirror_group;
  const std::size_t n = data.size();
  const auto expected = [n, x = data.x().data()](std::size_t i) {
    const std::size_t other = i ^ (group - 1);
    return x[i] + (other < n ? x[other] : 0);
  };
  const auto ours = [n, mirror = kernel("mirror"), &x = vector_of(data.x())](Vector<float>& z) {
    if (z.empty()) z.resize(n);
    mirror((n + group - 1) / group * group, out(z), x, n);
  };
  return Contest{.elements = n,
                 .bytes = 2 * n * sizeof(float),
                 .check = each_is(n, expected),
                 .ours = vector_trial(ours)}
      .against("plain OpenCL", [&] { return kernels::mirror(peers.opencl, data); });
}

const Family family{
    130,
    {
        {"kernel/queued", Row::latency,
         "Launches of a Kernel, back to back, against clSetKernelArg and an enqueue",
         launch<200, false>},
        {"kernel/named", Row::latency, "The same with arguments by name", launch<200, true>},
        {"kernel/waited", Row::latency, "The same with a wait after each", launch<1, false>},
        {"kernel/local", Row::bandwidth,
         "A kernel with local memory and a barrier, against the same text in plain OpenCL", mirror},
    }};

}  // namespace
}  // namespace bench
