#include "peers/order/order.hpp"
#include "reference.hpp"

namespace bench::order {

Trial standard_top(const Keys& x, std::size_t k) {
  return host_trial<Key>(k, [=](Key* least) {
    return std::ranges::partial_sort_copy(x->host(), std::span(least, k)).out -
           std::span(least, k).begin();
  });
}

Trial host_bounds(const Keys& sorted, const Keys& queries) {
  return host_trial<std::int64_t>(queries->host().size(), [=](std::int64_t* bounds) {
    const std::span<const Key> table = sorted->host(), wanted = queries->host();
#pragma omp parallel for
    for (std::size_t i = 0; i < wanted.size(); ++i)
      bounds[i] = std::ranges::lower_bound(table, wanted[i]) - table.begin();
    return wanted.size();
  });
}

Trial standard_combination(const Keys& a, const Keys& b, Combination how) {
  return host_trial<Key>(a->host().size() + b->host().size(), [=](Key* result) {
    const auto size = [&](const auto& algorithm) {
      return algorithm(a->host(), b->host(), result).out - result;
    };
    return how == Combination::merge              ? size(std::ranges::merge)
           : how == Combination::set_union        ? size(std::ranges::set_union)
           : how == Combination::set_intersection ? size(std::ranges::set_intersection)
                                                  : size(std::ranges::set_difference);
  });
}

}  // namespace bench::order
