#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using ossicle::out;
using ossicle::Vector;

template <class Formula, class Compute>
Contest contest_of(Data& data, const Compute& compute) {
  return {.elements = data.size(),
          .bytes = (Formula::inputs + 1) * data.size() * sizeof(float),
          .check = is_each<Formula>(data),
          .ours = vector_trial(compute)};
}

Contest copy(Data& data, const Peers& peers) {
  const auto ours = [&x = vector_of(data.x())](Vector<float>& z) {
    skeletons().identity(out(z), x);
  };
  return contest_of<formula::Identity>(data, ours).against(peers, &Peer::copy, data);
}

Contest map(Data& data, const Peers& peers) {
  const auto ours = [&x = vector_of(data.x())](Vector<float>& z) {
    skeletons().square_plus_one(out(z), x);
  };
  return contest_of<formula::SquarePlusOne>(data, ours).against(peers, &Peer::map, data);
}

Contest map_new(Data& data, const Peers& peers) {
  const auto ours = [&x = vector_of(data.x())](Vector<float>& z) {
    z = skeletons().square_plus_one(x);
  };
  return contest_of<formula::SquarePlusOne>(data, ours).against(peers, &Peer::map, data);
}

Contest saxpy(Data& data, const Peers& peers) {
  const auto ours = [&x = vector_of(data.x()), &y = vector_of(data.y())](Vector<float>& z) {
    skeletons().saxpy(out(z), x, y, formula::gain);
  };
  return contest_of<formula::Saxpy>(data, ours).against(peers, &Peer::saxpy, data);
}

const Family family{
    10,
    {
        {"copy", Row::ceiling, "A copy on the device; the fastest peer is the ceiling", copy},
        {"map", Row::bandwidth, "v * v + 1 into an existing Vector", map},
        {"map/new", Row::bandwidth, "The same into a new Vector; peers reuse their output",
         map_new},
        {"saxpy", Row::bandwidth, "a * x + y into an existing Vector", saxpy},
    }};

}  // namespace
}  // namespace bench
