// Functions that use work-item functions, barriers or local memory.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(WorkItems);

constexpr const char* identify = R"(
  size_t lane(void) { return get_local_id(0); }
  int8 func(Index i) {
    return (int8)(i, get_global_id(0), get_global_size(0), lane(), get_local_size(0),
                  get_group_id(0), get_num_groups(0), get_work_dim());
  })";

TEST_P(WorkItems, CountWithinTheDevicesPartWithoutPadding) {
  const Map<int8(Index)> map{identify, {.work_group_size = 16}};
  // Whole groups and a smaller one, whole groups alone, and a smaller one alone.
  for (const int part : {37, 32, 5}) {
    const std::size_t size = part * device_count();
    EXPECT_TRUE(holds(map(indices(size)), tabulate<int8>(size, [&](std::size_t index) {
                        const int i = static_cast<int>(index);
                        const int id = i % part;
                        return int8{{i, id, part, id % 16, std::min(16, part - id / 16 * 16),
                                     id / 16, (part + 15) / 16, 1}};
                      })));
  }
}

TEST_P(WorkItems, FollowTheDistributionWithAnyGroupSize) {
  const Map<int8(Index)> map{identify};
  const Distribution distribution = distributions().back();
  const Vector<int8> result = map(indices(1024).distribute(distribution));
  int i = 0;
  for (const std::size_t part : parts(1024, distribution)) {
    for (int id = 0; id < static_cast<int>(part); ++id, ++i) {
      const int8& seen = result[i];
      ASSERT_TRUE(holds(std::span(seen.s, 3), {i, id, static_cast<int>(part)}));
      ASSERT_LT(seen[3], seen[4]);
    }
  }
}

TEST_P(WorkItems, ShareLocalMemoryAcrossABarrier) {
  const Map<int(int)> mirror{R"(int func(int v, __local int* first, __local int* second) {
    const size_t lane = get_local_id(0), opposite = get_local_size(0) - 1 - lane;
    first[lane] = v;
    second[lane] = 2 * v;
    barrier(CLK_LOCAL_MEM_FENCE);
    return first[opposite] + second[opposite];
  })",
                             {.work_group_size = 16}};
  const std::ptrdiff_t part = 37;
  const std::vector<int> data = numbers(part * device_count());
  std::vector<int> expected = host::affine(data, 6, 3);
  for (auto begin = expected.begin(); begin != expected.end(); begin += part) {
    for (std::ptrdiff_t group = 0; group < part; group += 16) {
      std::reverse(begin + group, begin + std::min(group + 16, part));
    }
  }
  const Vector<int> result = mirror(affine(Vector<int>(data), 2, 1), local(64), local(64));
  EXPECT_TRUE(holds(result, expected));
  EXPECT_TRUE(mirror(Vector<int>(), local(64), local(64)).empty());
}

TEST_P(WorkItems, AMatrixIsSplitBetweenRowsAndRunsInOneDimension) {
  const Map<int(int)> id{"int func(int v) { return get_global_id(0); }", {.work_group_size = 16}};
  std::vector<int> expected;
  for (const std::size_t rows : parts(7)) {
    for (std::size_t i = 0; i < rows * 16; ++i) expected.push_back(static_cast<int>(i));
  }
  EXPECT_TRUE(holds(id(Matrix<int>(7, 16)), expected));
}

TEST_P(WorkItems, AFixedGroupSizeRunsUnfused) {
  const Map<int(int)> fixed{affine.source(), {.work_group_size = 16}};
  const std::vector<int> data = numbers(32 * device_count());
  const Vector<int> result = fixed(affine(Vector<int>(data), 2, 0), 3, 1);
  EXPECT_EQ(context.stats().launches, 2 * device_count());
  EXPECT_TRUE(holds(result, host::affine(data, 6, 1)));
}

}  // namespace
}  // namespace ossicle::test
