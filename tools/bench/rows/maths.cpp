#include "peers/maths/maths.hpp"

#include <cmath>

#include "rows/rows.hpp"
#include "rows/whole.hpp"

namespace bench {
namespace {

Contest sum_of_functions(Data& data, const Peers& peers) {
  static const ossicle::Map<float(float)> functions{
      "float func(float v) { return tanh(v) + sin(v) + exp(v); }"};
  const SharedInput x =
      tabulate_random(data, data.size(), [](std::size_t, float random) { return 6 * random - 3; });
  double exact = 0;
  for (const double v : x->host()) exact += std::tanh(v) + std::sin(v) + std::exp(v);
  const auto trial_of = [](const auto& compute) {
    const auto total = std::make_shared<float>();
    return Trial{[=] { *total = compute(); }, [=] { return bytes_of(*total); }};
  };
  const auto elements = std::make_shared<ossicle::Vector<float>>(new_vector<float>(x->host()));
  Contest contest{.elements = data.size(),
                  .check = each_is(
                      1, [=](std::size_t) { return static_cast<float>(exact); }, 1e-4f, 1e-4f),
                  .ours = trial_of([=] { return skeletons().sum(functions(*elements)).value(); })};
  if (!peers.host) return contest;
  return contest.against("OpenMP",
                         [=] { return trial_of([=] { return maths::openmp(x->host()); }); });
}

const Family family{
    25, {{"maths", Row::throughput, "The sum of tanh(v) + sin(v) + exp(v)", sum_of_functions}}};

}  // namespace
}  // namespace bench
