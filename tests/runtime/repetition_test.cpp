// Repeated calls cost nothing new and leave nothing behind.

#include "support/heap.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(RepeatedCalls);

TEST_P(RepeatedCalls, NewValuesAndSizesOfAKnownClassCauseNoBuild) {
  const auto call = [&](std::size_t size, int value) {
    const std::vector<int> data = numbers(size);
    const Vector<int> x(data);
    EXPECT_TRUE(holds(affine(x, value, -value), host::affine(data, value, -value)));
    EXPECT_EQ(sum(x).value(), host::sum(data));
    EXPECT_EQ(compose(x).value(), host::compose(data));
  };
  // A total takes one pass, or several.
  call(100, 0);
  call(2'000'000, 0);
  start_counting();
  for (int i = 1; i <= 300 && !HasFailure(); ++i) call(i, i);
  call(1'000'003, 7);
  EXPECT_EQ(Reduce<int(int)>(sum.source(), 40)(Vector<int>{2}).value(), 42);
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

/// Drivers keep their events, buffers and kernels on the heap too.
TEST_P(RepeatedCalls, LeaveMemoryFlat) {
  const std::vector<int> data = numbers(100);
  const Vector<int> x(data);
  const auto make_calls = [&](int count) {
    for (int i = 0; i < count; i += 4) {
      const Vector<int> dropped = affine(x, i, 0);
      Vector<int> y(data);
      affine(out(y), y, 2, 1);
      ASSERT_EQ(sum(affine(y, 1, i)).value(), host::sum(host::affine(data, 2, 1 + i)));
    }
    context.finish();
  };
  make_calls(400);
  const std::uint64_t on_devices_before = context.stats().bytes_allocated;
  const std::size_t heap_before = heap_in_use();
  make_calls(10'000);
  EXPECT_EQ(context.stats().bytes_allocated, on_devices_before);
  EXPECT_LT(heap_in_use(), heap_before + 160'000);
}

}  // namespace
}  // namespace ossicle::test
