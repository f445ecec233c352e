// Putting calls off and joining them costs little memory, few builds and no parallelism.

#include <ossicle/rearrange.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using FusionCosts = OnFirstSetup;

TEST_F(FusionCosts, SmallResultsDoNotKeepLargeInputsAlive) {
  constexpr std::size_t size = 1 << 20;
  const Vector<int> places{0, 5, size - 1};
  std::vector<Vector<int>> picked;
  std::vector<Scalar<int>> totals;
  for (int k = 0; k < 30; ++k) {
    Vector<int> frame = position(indices(size), k);
    frame.upload();
    picked.push_back(ossicle::gather(frame, places));
    totals.push_back(sum(frame));
  }
  EXPECT_LE(context.stats().peak_bytes_allocated, 3 * device_count() * size * sizeof(int));
  for (int k = 0; k < 30; ++k) {
    EXPECT_TRUE(holds(picked[k], {0, 5 * k, static_cast<int>(size - 1) * k}));
    EXPECT_EQ(totals[k].value(), host::sum(host::position(size, k)));
  }
}

TEST_F(FusionCosts, NorDoThoseOfThreadsThatHaveEnded) {
  constexpr std::size_t size = 1 << 20;
  std::vector<Scalar<int>> totals;
  for (int k = 0; k < 30; ++k) {
    Vector<int> frame = position(indices(size), k);
    frame.upload();
    if (k % 2 == 0) totals.push_back(sum(frame));
    in_threads(context, 1, [&](int) {
      const Scalar<int> total = compose(frame);
      k % 2 == 0 ? void(total.value()) : totals.push_back(sum(frame));
    });
  }
  EXPECT_LE(context.stats().peak_bytes_allocated, 3 * device_count() * size * sizeof(int));
  for (int k = 0; k < 30; ++k) EXPECT_EQ(totals[k].value(), host::sum(host::position(size, k)));
}

TEST_F(FusionCosts, SparingABuildKeepsTheBitsOfATotal) {
  const Map<float(float)> up{"float up(float v) { return v + 0.25f; }"};
  const Map<float(float)> down{"float down(float v) { return v * -0.75f; }"};
  const Map<float4(float)> wide{"float4 wide(float v) { return v; }"};
  const Reduce<float4(float4)> wide_sum{"float4 add(float4 a, float4 b) { return a + b; }"};
  // The terms nearly cancel, so that any other order shows.
  const Vector<float> x(tabulate<float>(
      100'003, [](std::size_t i) { return static_cast<float>(i * 7919 % 10'007) / 7 - 715.1F; }));
  const auto total_after = [&](std::string_view steps) {
    Vector<float> y = up(x);
    for (const char step : steps) y = step == 'u' ? up(y) : down(y);
    const Scalar<float> total = float_sum(y);
    const Scalar<float4> sibling = wide_sum(wide(x));
    return total.value();
  };
  total_after("udud");
  const float first = total_after("duud");
  for (int round = 0; round < 5; ++round) EXPECT_EQ(total_after("duud"), first);
}

TEST_F(FusionCosts, StepsInRandomOrderNeedFewBuilds) {
  const Map<int(int)> flip{"int flip(int v) { return v ^ 0x5555; }"};
  std::vector<int> model = numbers(100);
  Vector<int> x(model);
  Random coin(7);
  for (int step = 0; step < 320; ++step) {
    if (coin.below(2) == 0) {
      x = affine(x, 3, step);
      model = host::affine(model, 3, step);
    } else {
      x = flip(x);
      for (int& v : model) v ^= 0x5555;
    }
  }
  EXPECT_TRUE(holds(x, model));
  EXPECT_LE(new_programs(context.stats()), 6 * device_count());
}

TEST_F(FusionCosts, AShortLoopingMapKeepsItsOwnKernel) {
  const Map<int(int)> turn{
      "int turn(int v, int turns) { for (int k = 0; k < turns; ++k) v = (uint)v * 3 + 1; return v; "
      "}"};
  const std::vector<int> elements = numbers(4000), expected = host::affine(elements, 9, 4);
  const Vector<int> x(elements);
  const Vector<int> order(tabulate<int>(4000, [](std::size_t i) { return 3999 - i; }));
  const auto expect_apart = [&](const std::function<void(Vector<int>)>& consume) {
    start_counting();
    consume(Vector<int>(expected));
    const std::uint64_t alone = context.stats().launches;
    start_counting();
    consume(turn(x, 2));
    EXPECT_EQ(context.stats().launches, alone + device_count());
  };
  expect_apart([&](Vector<int> y) { EXPECT_EQ(sum(std::move(y)).value(), host::sum(expected)); });
  expect_apart([&](Vector<int> y) {
    EXPECT_TRUE(holds(composing.inclusive(std::move(y)), host::composing(expected)));
  });
  expect_apart([&](Vector<int> y) {
    Vector<int> target(4000);
    scatter(out(target), std::move(y), order);
    EXPECT_TRUE(holds(target, host::reversed(expected)));
  });
}

// Each of these would take minutes if its time grew faster than its size.

TEST_F(FusionCosts, StepsThatUseAValueManyTimes) {
  const Zip<int(int, int, int, int)> mix{
      "int mix(int a, int b, int c, int d) { return a + b + c - d; }"};
  Vector<int> x = on_devices(std::vector{1, 2, 3});
  for (int step = 0; step < 20; ++step) x = mix(x, x, x, x);
  EXPECT_TRUE(holds(x, {1 << 20, 2 << 20, 3 << 20}));
}

TEST_F(FusionCosts, ManySmallResizes) {
  Vector<int> x;
  for (int k = 0; k < 200'000; ++k) x.resize(x.size() + 64, k);
  EXPECT_TRUE(holds(x, tabulate<int>(x.size(), [](std::size_t i) { return i / 64; })));
}

TEST_F(FusionCosts, ManyPendingReadersOfAContainerAndOfItsSlices) {
  const std::vector<int> elements = numbers(200'000);
  const Vector<int> x(elements);
  std::vector<Vector<int>> results;
  results.reserve(200'000);
  for (std::size_t k = 0; k < 200'000; ++k) {
    results.push_back(k % 2 == 0 ? affine(x, 3, 1) : affine(x.slice(k, 1), 3, 1));
  }
  EXPECT_TRUE(holds(results[777], {3 * elements[777] + 1}));
  results.clear();
  EXPECT_EQ(context.stats().launches, 1U);
}

TEST_F(FusionCosts, SettingEverySecondElement) {
  Vector<int> x(1'000'000, unfilled);
  for (std::size_t i = 0; i < x.size(); i += 2) x.set(i, static_cast<int>(i));
  for (std::size_t i = 1; i < x.size(); i += 2) x.set(i, static_cast<int>(i));
  EXPECT_TRUE(holds(x, host::position(x.size(), 1)));
}

}  // namespace
}  // namespace ossicle::test
