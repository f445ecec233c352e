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

// Each of these would take minutes if it were quadratic.

TEST_F(FusionCosts, ManySmallResizes) {
  Vector<int> x;
  for (int k = 0; k < 200'000; ++k) x.resize(x.size() + 64, k);
  EXPECT_TRUE(holds(x, tabulate<int>(x.size(), [](std::size_t i) { return i / 64; })));
}

TEST_F(FusionCosts, ManyPendingReadersOfAContainerAndOfItsSlices) {
  const std::vector<int> elements = numbers(200'000);
  const Vector<int> x(elements);
  std::vector<Vector<int>> results;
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
