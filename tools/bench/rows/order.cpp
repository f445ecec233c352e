// The first of a sort, and work on sorted keys.

#include "peers/order/order.hpp"

#include "reference.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using order::Combination;
using order::Key;
using order::Keys;

constexpr std::size_t wanted = 100;

const ossicle::Sort<Key>& ascending() {
  static const ossicle::Sort<Key> sort;
  return sort;
}

/// They rise by 3 on average, so that two lists have about a third in common.
Keys sorted_keys(std::size_t size, std::uint64_t seed) {
  return tabulated<Key>(size, [=](std::size_t i) { return 3 * i + scrambled(2 * i + seed) % 4; });
}

enum class Arranged : std::uint8_t { at_random, backwards, all_equal };

template <Arranged How>
Contest top(Data& data, const Peers& peers) {
  const std::size_t size = data.size();
  const Keys x = tabulated<Key>(size, [=](std::size_t i) {
    return How == Arranged::at_random   ? scrambled(i) >> 32
           : How == Arranged::backwards ? size - i
                                        : 7;
  });
  const auto least =
      How == Arranged::backwards
          ? tabulated<Key>(std::min(wanted, size), [](std::size_t i) { return i + 1; })
          : x;
  Contest contest{
      .elements = size,
      .bytes = size * sizeof(Key),
      .check = same_as(order::standard_top(least, wanted)),
      .ours = container_trial([=] { return ascending().top(vector_of<Key>(*x), wanted); })};
  if (peers.host)
    contest.against("std::partial_sort_copy", [=] { return order::standard_top(x, wanted); });
  if constexpr (built_with_cuda) {
    if (peers.cuda)
      contest.against("CUB's sort", [=, &data] { return order::cub_sorted_top(data, x, wanted); });
  }
  return contest;
}

Contest bounds(Data& data, const Peers& peers) {
  const std::size_t size = std::max<std::size_t>(data.size() / 16, 1);
  const Keys sorted = sorted_keys(size, 0),
             queries =
                 tabulated<Key>(size, [=](std::size_t i) { return scrambled(i) % (3 * size); });
  Contest contest{.elements = size,
                  .check = same_as(order::host_bounds(sorted, queries)),
                  .ours = container_trial([=] {
                    return ascending().lower_bound(vector_of<Key>(*sorted),
                                                   vector_of<Key>(*queries));
                  })};
  if (peers.host) contest.against("OpenMP", [=] { return order::host_bounds(sorted, queries); });
  if constexpr (built_with_cuda) {
    if (peers.cuda && data.size() > 1)
      contest.against("Thrust", [=, &data] { return order::thrust_bounds(data, sorted, queries); });
  }
  return contest;
}

template <Combination How>
Contest combination(Data& data, const Peers& peers) {
  const Keys a = sorted_keys(data.size() / 2, 0), b = sorted_keys(data.size() - data.size() / 2, 1);
  Contest contest{.elements = data.size(),
                  .check = same_as(order::standard_combination(a, b, How)),
                  .ours = container_trial([=] {
                    const auto &x = vector_of<Key>(*a), &y = vector_of<Key>(*b);
                    return How == Combination::merge       ? ascending().merge(x, y)
                           : How == Combination::set_union ? ascending().set_union(x, y)
                           : How == Combination::set_intersection
                               ? ascending().set_intersection(x, y)
                               : ascending().set_difference(x, y);
                  })};
  if (peers.host)
    contest.against("standard library", [=] { return order::standard_combination(a, b, How); });
  if constexpr (built_with_cuda) {
    if (peers.cuda)
      contest.against("Thrust", [=, &data] { return order::thrust_combination(data, a, b, How); });
  }
  return contest;
}

const Family family{
    82,
    {
        {"top/random", Row::bandwidth, "The 100 least of random 32-bit keys",
         top<Arranged::at_random>},
        {"top/sorted", Row::bandwidth, "The same of descending keys", top<Arranged::backwards>},
        {"top/equal", Row::bandwidth, "The same of equal keys", top<Arranged::all_equal>},
        {"order/bounds", Row::throughput, "size / 16 random queries in as many sorted keys",
         bounds},
        {"order/merge", Row::throughput, "Merging two sorted halves",
         combination<Combination::merge>},
        {"order/union", Row::throughput, "Their union", combination<Combination::set_union>},
        {"order/intersection", Row::throughput, "Their intersection",
         combination<Combination::set_intersection>},
        {"order/difference", Row::throughput, "Their difference",
         combination<Combination::set_difference>},
    }};

}  // namespace
}  // namespace bench
