// Sizes past 2^32. These need about 9 GiB of memory, so CTest labels them `large`.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(FilterAndHistogramLargeSizes);

constexpr std::size_t size = (std::size_t{1} << 32) + (std::size_t{1} << 25) + 5;
// A prime period, so that an index cut to 31 or 32 bits gives another value.
constexpr std::size_t period = 251;

TEST_P(FilterAndHistogramLargeSizes, FilterReachesTheLastElements) {
  for (const DeviceInfo& device : context.devices()) {
    if (device.max_allocation < size) GTEST_SKIP() << device.name << " has too little memory";
  }
  const Map<uchar(Index)> pattern{"uchar func(Index i) { return i % 251; }"};
  const Filter<uchar> nonzero{"bool func(uchar v) { return v != 0; }"};
  Vector<uchar> x;
  pattern(out(x), indices(size));
  nonzero(out(x), x);
  ASSERT_EQ(x.size(), size - (size + period - 1) / period);
  ASSERT_GT(x.size(), std::size_t{1} << 32);

  const std::vector<uchar> block =
      tabulate<uchar>((period - 1) * 4096, [](std::size_t i) { return i % (period - 1) + 1; });
  const uchar* elements = x.read().data();
  for (std::size_t first = 0; first < x.size(); first += block.size()) {
    const std::size_t count = std::min(block.size(), x.size() - first);
    ASSERT_TRUE(std::equal(elements + first, elements + first + count, block.data())) << first;
  }
}

TEST_P(FilterAndHistogramLargeSizes, OneBinHoldsMoreThan32Bits) {
  const Histogram<Index> last{"long func(Index i, long from) { return i >= from; }"};
  const std::uint64_t from = size - 3;
  EXPECT_TRUE(holds(last(indices(size), 2, from), {from, 3}));
  EXPECT_TRUE(holds(last.weighted(indices(size), indices(size), 2, from),
                    {static_cast<Index>(from / 2 * (from - 1)), static_cast<Index>(3 * from + 3)}));
}

}  // namespace
}  // namespace ossicle::test
