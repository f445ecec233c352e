#pragma once

#include "support/support.hpp"

// What the tests of Sort share.
namespace ossicle::test {

/// The positions of the keys in the order of `std::stable_sort`.
template <class T, class Less>
std::vector<int> stable_order(const std::vector<T>& keys, const Less& less) {
  std::vector<int> order = tabulate<int>(keys.size(), std::identity());
  const T* key = keys.data();
  std::stable_sort(order.data(), order.data() + order.size(),
                   [&](int a, int b) { return less(key[a], key[b]); });
  return order;
}

template <class T>
std::vector<T> in_order(const std::vector<T>& elements, const std::vector<int>& order) {
  return tabulate<T>(order.size(), [&](std::size_t i) { return elements[order[i]]; });
}

inline std::vector<int> sorted(std::vector<int> keys) {
  std::sort(keys.data(), keys.data() + keys.size());
  return keys;
}

inline Vector<int> positions(std::size_t size) {
  return Vector<int>(tabulate<int>(size, std::identity()));
}

/// Keys that differ in every byte, with about `kinds` values.
inline std::vector<int> sort_keys(std::size_t size, std::size_t kinds, std::uint64_t seed = 1) {
  Random random(seed);
  return tabulate<int>(size, [&](std::size_t) { return random.below(kinds) * 0x9e3779b1; });
}

/// How `Sorts::by_rule` compares.
enum class Rule : std::uint8_t { less, by_last_digit, less_or_equal, always, cyclic };

inline bool by_last_digit(int a, int b) { return a % 10 < b % 10; }

/// One comparator serves many tests, since each takes several builds.
struct Sorts {
  const Sort<int> ascending;
  const Sort<int> by_rule{R"(bool func(int a, int b, uchar rule) {
    return rule == 0 ? a < b : rule == 1 ? a % 10 < b % 10 : rule == 2 ? a <= b
                     : rule == 3 || (((uint)a * 40503 - (uint)b) * 2654435761u >> 31);
  })"};

  /// Both sorts, of keys alone and with their positions, against the standard library.
  testing::AssertionResult sort_as_on_the_host(const std::vector<int>& keys,
                                               const Distribution& distribution = {}) const {
    Vector<int> x(keys);
    x.distribute(distribution);
    const Vector<int> values = positions(keys.size());
    const std::vector<int> order = stable_order(keys, std::less());
    const std::vector<int> coarse = stable_order(keys, by_last_digit);
    const auto [radix_keys, radix_values] = ascending.by_key(x, values);
    const auto [merge_keys, merge_values] = by_rule.by_key(x, values, Rule::by_last_digit);
    int form = 0;
    for (testing::AssertionResult result :
         {holds(ascending(x), in_order(keys, order)), holds(radix_keys, in_order(keys, order)),
          holds(radix_values, order),
          holds(by_rule(x, Rule::by_last_digit), in_order(keys, coarse)),
          holds(merge_keys, in_order(keys, coarse)), holds(merge_values, coarse), holds(x, keys)}) {
      if (!result) return result << " in check " << form;
      ++form;
    }
    return testing::AssertionSuccess();
  }
};

}  // namespace ossicle::test
