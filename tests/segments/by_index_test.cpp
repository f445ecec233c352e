#include "support/support.hpp"

namespace ossicle::test {
namespace {

/// Some bins are out of range on either side, and bin 1 stays empty.
void expect_groups(std::size_t size, std::size_t count) {
  static const Reduce<int(int)> ordered{CommonSkeletons().compose.source(), 77};
  SCOPED_TRACE(testing::Message() << size << " values in " << count << " bins");
  Random random(size);
  const std::vector<int> x = numbers(size),
                         bins = tabulate<int>(size, [&](std::size_t) {
                           const int bin = static_cast<int>(random.below(count + 2)) - 1;
                           return bin == 1 ? 0 : bin;
                         });
  std::vector<int> composed(count, 77), sums(count);
  for (std::size_t i = 0; i < size; ++i) {
    if (static_cast<std::size_t>(bins[i]) >= count) continue;
    composed[bins[i]] = host::compose({composed[bins[i]], x[i]});
    sums[bins[i]] = host::sum({sums[bins[i]], x[i]});
  }
  const Vector<int> keys(bins), values(x);
  EXPECT_TRUE(holds(ordered.by_index(keys, values, count), composed));
  EXPECT_TRUE(holds(CommonSkeletons().sum.by_index(keys, values, count), sums));
}

SUITE_ON_EVERY_SETUP(SegmentBinKernelShapes);

TEST_P(SegmentBinKernelShapes, FoldFewBins) { expect_groups(4500, 6); }

SUITE_ON_EVERY_SETUP(SegmentBins);

TEST_P(SegmentBins, KeepTheOrderForFewBinsAndMany) {
  for (const std::size_t size : {0, 2, 100'003}) {
    for (const std::size_t count : {6, 20'000}) expect_groups(size, count);
  }
  expect_groups(5, 0);
}

using SegmentBinCalls = OnFirstSetup;

TEST_F(SegmentBinCalls, TakeMatricesAndFusedInputs) {
  const Matrix<int> bins{{2, 0}, {2, 1}}, values{{1, 2}, {4, 8}};
  for (const std::size_t count : {3, 20'000}) {
    std::vector<int> expected(count);
    std::ranges::copy(std::array{6, 24, 15}, expected.begin());
    EXPECT_TRUE(holds(sum.by_index(bins, affine(values, 3, 0), count), expected));
  }
}

TEST_F(SegmentBinCalls, NeedAStartValueOnlyForAnEmptyBin) {
  Vector<int> result{9, 9, 9};
  const Vector<int> bins{2, 0}, values{5, 6};
  for (const std::size_t count : {3, 20'000}) {
    EXPECT_TRUE(throws<ArgumentError>([&] { compose.by_index(out(result), bins, values, count); },
                                      {"bin 1 is empty"}));
  }
  EXPECT_TRUE(throws<ArgumentError>([&] { sum.by_index(out(result), bins, result, 3); },
                                    {"2 bins for 3 values"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { sum.by_index(out(result), bins, values, -1); },
                                    {"cannot be -1"}));
  EXPECT_TRUE(holds(result, {9, 9, 9}));
  EXPECT_TRUE(holds(compose.by_index(bins, values, 1), {6}));
}

}  // namespace
}  // namespace ossicle::test
