#include <array>
#include <numeric>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

template <class Formula, class Compute>
Contest contest_of(Data& data, const Compute& compute) {
  return {.elements = data.size(),
          .bytes = Formula::inputs * data.size() * sizeof(float),
          .check = is_sum_of<Formula>(data),
          .ours = scalar_trial(compute)};
}

Contest sum(Data& data, const Peers& peers) {
  const auto ours = [&x = vector_of(data.x())] { return skeletons().sum(x); };
  return contest_of<formula::Identity>(data, ours).against(peers, &Peer::sum, data);
}

Contest dot(Data& data, const Peers& peers) {
  const auto ours = [&x = vector_of(data.x()), &y = vector_of(data.y())] {
    return skeletons().sum(skeletons().mul(x, y));
  };
  return contest_of<formula::Product>(data, ours).against(peers, &Peer::dot, data);
}

Contest chain(Data& data, const Peers& peers) {
  const auto ours = [&x = vector_of(data.x()), &y = vector_of(data.y())] {
    return skeletons().chain(x, y);
  };
  return contest_of<formula::Chain>(data, ours).against(peers, &Peer::chain, data);
}

Affine composed(std::span<const Affine> maps) {
  constexpr Affine identity{1, 0};
  constexpr std::size_t count = 256;
  std::array<Affine, count> parts{};
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) {
    parts[i] = std::accumulate(maps.data() + maps.size() * i / count,
                               maps.data() + maps.size() * (i + 1) / count, identity, compose);
  }
  return std::accumulate(parts.begin(), parts.end(), identity, compose);
}

Contest ordered(Data& data, const Peers& peers) {
  using ossicle::uint2;
  const ossicle::Reduce<uint2(uint2)> then{
      "uint2 func(uint2 f, uint2 g) { return (uint2)(f.x * g.x, f.y * g.x + g.y); }"};
  const auto& maps = vector_of<uint2>(data.maps());
  Contest contest{.elements = maps.size(),
                  .bytes = maps.size() * sizeof(uint2),
                  .check = equals(composed(data.maps().host())),
                  .ours = scalar_trial([then, &maps] { return then(maps); })};
  contest.against(peers, &Peer::compose_in_order, data);

  // CUB's Reduce does not keep the order, so its sum over as many bytes is the yardstick.
  for (const NamedPeer& cub : peers.list) {
    if (cub.name != "CUB") continue;
    contest.peers.push_back(
        {"CUB, sum", [&] { return cub.peer->sum(data); }, is_sum_of<formula::Identity>(data)});
  }
  return contest;
}

const Family family{
    20,
    {
        {"sum", Row::bandwidth, "A sum of floats, read on the host", sum},
        {"ordered", Row::bandwidth, "Composing affine maps (uint2), which keeps the order",
         ordered},
        {"dot", Row::bandwidth, "sum(mul(x, y))", dot},
        {"chain", Row::bandwidth, "Zip, Map, Zip, Map and Reduce, as plain calls", chain},
    }};

}  // namespace
}  // namespace bench
