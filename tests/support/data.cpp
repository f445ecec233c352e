#include "support/data.hpp"

#include <bit>

namespace ossicle::test {

std::uint64_t Random::bits() {
  state_ = state_ * 6364136223846793005U + 1442695040888963407U;
  // The low bits of a congruential generator have short periods, so the high ones are mixed in.
  const std::uint64_t mixed = (state_ ^ (state_ >> 32)) * 0xD6E8FEB86659FD93U;
  return mixed ^ (mixed >> 32);
}

std::vector<int> numbers(std::size_t size, std::uint64_t seed) {
  Random random(seed);
  return tabulate<int>(size, [&](std::size_t) { return random.number(); });
}

std::vector<float> fractions(std::size_t size, std::uint64_t seed) {
  Random random(seed);
  return tabulate<float>(size, [&](std::size_t) {
    return std::bit_cast<float>(0x3F800000U | static_cast<std::uint32_t>(random.below(1U << 23)));
  });
}

const std::vector<std::size_t>& awkward_sizes() {
  static const std::vector<std::size_t> sizes{0,   1,   2,    3,    5,    31,   32,     33,
                                              255, 257, 1023, 1024, 4097, 8191, 65'537, 100'003};
  return sizes;
}

}  // namespace ossicle::test
