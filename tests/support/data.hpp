#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace ossicle::test {

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinite = std::numeric_limits<float>::infinity();

/// A seeded generator that gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits();
  std::size_t below(std::size_t limit) { return bits() % limit; }
  /// Within a million of zero.
  int number() { return static_cast<int>(below(2'000'001)) - 1'000'000; }

 private:
  std::uint64_t state_;
};

/// Integers within a million of zero, in no order.
std::vector<int> numbers(std::size_t size, std::uint64_t seed = 1);

/// Floats in [1, 2) that use all their bits, so that nearly every operation on them rounds.
std::vector<float> fractions(std::size_t size, std::uint64_t seed = 1);

/// `element(0)`, `element(1)` and so on.
template <class T, class F>
std::vector<T> tabulate(std::size_t size, const F& element) {
  std::vector<T> elements(size);
  T* data = elements.data();
  for (std::size_t i = 0; i < size; ++i) data[i] = static_cast<T>(element(i));
  return elements;
}

/// Empty, fewer elements than devices, and both sides of likely vector, group and tile widths.
const std::vector<std::size_t>& awkward_sizes();

}  // namespace ossicle::test
