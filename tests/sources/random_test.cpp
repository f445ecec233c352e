// The random generators that every source can call.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

uint4 host_philox(uint4 counter, uint2 key) {
  for (int round = 0; round < 10; ++round) {
    const ulong first = ulong{0xD2511F53} * counter.x;
    const ulong second = ulong{0xCD9E8D57} * counter.z;
    counter = {static_cast<uint>(second >> 32) ^ counter.y ^ key.x, static_cast<uint>(second),
               static_cast<uint>(first >> 32) ^ counter.w ^ key.y, static_cast<uint>(first)};
    key = {key.x + 0x9E3779B9, key.y + 0xBB67AE85};
  }
  return counter;
}

uint4 host_bits(ulong seed, ulong index) {
  return host_philox({static_cast<uint>(index), static_cast<uint>(index >> 32), 0, 0},
                     {static_cast<uint>(seed), static_cast<uint>(seed >> 32)});
}

using Philox = OnFirstSetup;

TEST_F(Philox, GivesTheKnownAnswers) {
  const Zip<uint4(uint4, uint2)> philox{"uint4 func(uint4 c, uint2 k) { return philox(c, k); }"};
  const Vector<uint4> counters{
      {0, 0, 0, 0}, {~0U, ~0U, ~0U, ~0U}, {0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344}};
  const Vector<uint2> keys{{0, 0}, {~0U, ~0U}, {0xA4093822, 0x299F31D0}};
  // The test vectors that come with the generator's reference implementation, Random123.
  const std::vector<uint4> answers{{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8},
                                   {0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD},
                                   {0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}};
  EXPECT_TRUE(holds(philox(counters, keys), answers));
  EXPECT_TRUE(
      holds(tabulate<uint4>(3, [&](std::size_t i) { return host_philox(counters[i], keys[i]); }),
            answers));
}

class RandomNumbers : public OnEverySetup {
 protected:
  static constexpr std::size_t size = 20'000;
  static constexpr ulong seed = 0x0123456789ABCDEF;
  // The indices cross 2^32, so that both words of the counter matter.
  static constexpr ulong first = (ulong{1} << 32) - size / 2;

  const Map<std::tuple<uint4, float4, float4>(Index)> draw{R"(
    typedef struct { uint4 bits; float4 uniform; float4 normal; } Draw;
    Draw func(Index i, ulong seed, ulong first) {
      Draw d = {random_bits(seed, first + i), random_uniform(seed, first + i),
                random_normal(seed, first + i)};
      return d;
    })"};
};
INSTANTIATE_TEST_SUITE_P(, RandomNumbers, testing::ValuesIn(device_setups()), setup_name);

TEST_P(RandomNumbers, HaveTheSameBitsOnAnyDevices) {
  const auto [bits, uniform, normal] = draw(indices(size), seed, first);
  EXPECT_TRUE(
      holds(bits, tabulate<uint4>(size, [](std::size_t i) { return host_bits(seed, first + i); })));
  EXPECT_TRUE(holds(uniform, tabulate<float4>(size, [](std::size_t i) {
                      const uint4 words = host_bits(seed, first + i);
                      float4 lanes{};
                      for (std::size_t k = 0; k < 4; ++k) {
                        lanes[k] = static_cast<float>(words[k] >> 8) * 0x1p-24F;
                      }
                      return lanes;
                    })));
}

TEST_P(RandomNumbers, AreStandardNormalInEachLane) {
  const Vector<float4> normal = std::get<2>(draw(indices(size), seed, first));
  for (std::size_t lane = 0; lane < 4; ++lane) {
    double mean = 0, variance = 0, within_one = 0, covariance = 0;
    for (const float4& lanes : normal) {
      const double v = lanes[lane];
      mean += v / size;
      variance += v * v / size;
      within_one += std::abs(v) < 1 ? 1.0 / size : 0;
      covariance += v * lanes[(lane + 1) % 4] / size;
    }
    // Each bound is about five standard errors.
    EXPECT_NEAR(mean, 0, 0.035);
    EXPECT_NEAR(variance, 1, 0.05);
    EXPECT_NEAR(within_one, 0.6827, 0.017);
    EXPECT_NEAR(covariance, 0, 0.035);
  }
}

}  // namespace
}  // namespace ossicle::test
