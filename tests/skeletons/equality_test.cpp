// Unique and the folds by key must agree with each other, and with `==` on the host.

#include <cstring>

#include <ossicle/half.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

struct Reading {
  uchar sensor;
  Half levels[2];
  double time;
};
OSSICLE_STRUCT(Reading, sensor, levels, time)

class KeyEquality : public OnEverySetup {
 protected:
  /// `make` puts a number into a key. Each run must begin where `==` on the numbers says.
  template <class Key, class Make>
  void check(const Make& make) const {
    const float numbers[] = {-0.0F, 0, not_a_number, not_a_number, infinite, infinite, -infinite,
                             1,     1, -1,           0x1p-24F,     0};
    constexpr std::size_t size = 301;
    Vector<Key> keys(size);
    std::vector<std::size_t> firsts;
    std::vector<int> lengths;
    for (std::size_t i = 0; i < size; ++i) {
      std::memset(static_cast<void*>(&keys[i]), static_cast<int>(i),
                  sizeof(Key));  // the padding differs
      make(keys[i], numbers[i % 12]);
      if (i == 0 || numbers[i % 12] != numbers[(i - 1) % 12]) {
        firsts.push_back(i);
        lengths.push_back(0);
      }
      ++lengths.back();
    }
    const auto [run_keys, totals] = sum.by_key(keys, Vector<int>(size, 1));
    EXPECT_TRUE(holds(totals, lengths));
    const Vector<Key> kept = unique(keys);
    ASSERT_EQ(kept.size(), firsts.size());
    for (std::size_t k = 0; k < firsts.size(); ++k) {
      const auto expected = std::as_bytes(keys.read().subspan(firsts[k], 1));
      EXPECT_TRUE(std::ranges::equal(std::as_bytes(kept.read().subspan(k, 1)), expected)) << k;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, KeyEquality, testing::ValuesIn(device_setups()), setup_name);

TEST_P(KeyEquality, TreatsHalvesAsNumbers) {
  check<Half>([](Half& key, float v) { key = v; });
  check<half3>([](half3& key, float v) { key.x = key.y = 2, key.z = v; });
}

TEST_P(KeyEquality, LooksIntoArraysAndStructs) {
  check<std::array<float, 3>>([](std::array<float, 3>& key, float v) { key = {1, 2, v}; });
  check<Reading>([](Reading& key, float v) {
    key.sensor = 3;
    key.levels[0] = 5;
    key.levels[1] = v;
    key.time = v == 0 ? v : 0.5;
  });
}

TEST_P(KeyEquality, TakesFusedInputs) {
  const Map<float(Index)> steps{"float func(Index i) { return i % 2 ? -(float)(i / 4) : i / 4; }"};
  EXPECT_TRUE(holds(unique(steps(indices(7))), {0, 1, -1, 1}));
  const Vector<IndexPoint> places = unique(indices(2, 2));
  ASSERT_EQ(places.size(), 4);
  EXPECT_EQ((std::array{places[1].x, places[1].y, places[2].x, places[2].y}),
            (std::array<Index, 4>{1, 0, 0, 1}));
}

}  // namespace
}  // namespace ossicle::test
