// Sizes past 2^32. These need about 9 GiB of memory, so CTest labels them `large`.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(LargeSizes);

TEST_P(LargeSizes, MapAndReduceReachTheLastElements) {
  constexpr std::size_t size = (std::size_t{1} << 32) + 5;
  // A prime period, so that an index cut to 31 or 32 bits gives another value.
  constexpr std::size_t period = 251;
  for (std::size_t d = 0; d < device_count(); ++d) {
    if (context.devices()[d].max_allocation < parts(size)[d]) {
      GTEST_SKIP() << context.devices()[d].name << " cannot allocate " << parts(size)[d]
                   << " bytes";
    }
  }
  const Map<uchar(Index)> pattern{"uchar func(Index i) { return i % 251; }"};
  const Map<uchar(uchar)> next{"uchar func(uchar v) { return v + 1; }"};
  const Reduce<uchar(uchar)> last{"uchar func(uchar a, uchar b) { return b; }"};
  const Reduce<uchar(uchar)> total{"uchar func(uchar a, uchar b) { return a + b; }"};

  Vector<uchar> x;
  pattern(out(x), indices(size));
  next(out(x), x);
  ASSERT_EQ(x.size(), size);
  EXPECT_EQ(x.get(size - 1), (size - 1) % period + 1);
  EXPECT_EQ(last(x).value(), (size - 1) % period + 1);
  const std::size_t rest = size % period;
  EXPECT_EQ(total(x).value(),
            (size / period * (period * (period + 1) / 2) + rest * (rest + 1) / 2) % 256);

  const std::vector<uchar> block =
      tabulate<uchar>(period * 4096, [](std::size_t i) { return i % period + 1; });
  const uchar* elements = x.read().data();
  for (std::size_t first = 0; first < size; first += block.size()) {
    const std::size_t count = std::min(block.size(), size - first);
    ASSERT_TRUE(std::equal(elements + first, elements + first + count, block.data())) << first;
  }
}

}  // namespace
}  // namespace ossicle::test
