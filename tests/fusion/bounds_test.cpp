// Long and wide programs stay within a few kernels and flat memory.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using FusionBounds = OnFirstSetup;

TEST_F(FusionBounds, AHundredThousandStepsReuseAFewKernels) {
  constexpr std::size_t size = 300;
  constexpr int steps = 100'000;
  Vector<int> x(numbers(size));
  uint factor = 1, term = 0;
  for (int step = 0; step < steps; ++step) {
    x = affine(x, 3, step);
    factor *= 3;
    term = 3 * term + step;
  }
  EXPECT_TRUE(
      holds(x, host::affine(numbers(size), static_cast<int>(factor), static_cast<int>(term))));
  const Stats stats = context.stats();
  EXPECT_LE(new_programs(stats), 5 * device_count());
  EXPECT_LE(stats.launches, steps / 4 * device_count());
  EXPECT_LE(stats.peak_bytes_allocated, 65'536 * device_count());
}

TEST_F(FusionBounds, AWideTreeStaysUnderTheArgumentLimit) {
  // 256 pointers alone are twice the 1,024 bytes of arguments that OpenCL guarantees.
  std::vector<Vector<int>> level;
  std::vector<std::vector<int>> model;
  level.reserve(256);
  model.reserve(256);
  for (std::uint64_t leaf = 0; leaf < 256; ++leaf)
    level.emplace_back(model.emplace_back(numbers(100, leaf)));
  for (std::size_t width = 128; width > 0; width /= 2) {
    for (std::size_t i = 0; i < width; ++i) {
      level[i] = subtract(level[2 * i], level[2 * i + 1]);
      model[i] = host::subtract(model[2 * i], model[2 * i + 1]);
    }
    level.resize(width);
  }
  EXPECT_TRUE(holds(level[0], model[0]));
  EXPECT_LE(context.stats().launches, 128 * device_count());
  EXPECT_LE(new_programs(context.stats()), 8 * device_count());
}

struct Bulky {
  int words[75];
};
OSSICLE_STRUCT(Bulky, words)

TEST_F(FusionBounds, LargeExtrasStayUnderTheArgumentLimit) {
  const Map<int(int)> add{
      Source("int func(int v, Bulky bulky) { return v + bulky.words[74]; }").uses<Bulky>()};
  Vector<int> x(numbers(100));
  Bulky bulky{};
  for (bulky.words[74] = 1; bulky.words[74] <= 16; ++bulky.words[74]) x = add(x, bulky);
  EXPECT_TRUE(holds(x, host::affine(numbers(100), 1, 136)));
}

TEST_F(FusionBounds, AResultUsedTwiceAtEachStepDoesNotDoubleTheKernel) {
  const Zip<int(int, int)> mix{"int func(int a, int b) { return (uint)a + 2 * (uint)b; }"};
  Vector<int> x(numbers(100));
  std::vector<int> model = numbers(100);
  for (int step = 0; step < 64; ++step) {
    x = mix(x, x);
    model = host::affine(model, 3, 0);
  }
  EXPECT_TRUE(holds(x, model));
  EXPECT_LE(new_programs(context.stats()), 4 * device_count());
}

}  // namespace
}  // namespace ossicle::test
