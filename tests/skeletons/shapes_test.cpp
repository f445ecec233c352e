// Every kernel shape at a small size. Oclgrind runs this suite, and reports races and stray access.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(KernelShapes);

constexpr std::array<std::size_t, 3> sizes{2, 257, 9001};

TEST_P(KernelShapes, MapAndZip) {
  for (const std::size_t size : sizes) {
    const std::vector<int> data = numbers(size);
    Vector<int> x = on_devices(data);
    Vector<int> y;
    gather(out(y), indices(size), x, size - 1);
    subtract(out(x), x, y);
    EXPECT_TRUE(holds(x, host::subtract(data, host::reversed(data))));
  }
}

TEST_P(KernelShapes, MapOverAGrid) {
  const Map<IndexPoint(IndexPoint)> where{"IndexPoint func(IndexPoint p) { return p; }"};
  EXPECT_TRUE(holds(where(indices(4, 5, 7)), tabulate<IndexPoint>(140, [](std::size_t index) {
                      const auto i = static_cast<Index>(index);
                      return IndexPoint{i % 7, i / 7 % 5, i / 35};
                    })));
}

TEST_P(KernelShapes, MapWithSideEffects) {
  Vector<int> bins(7);
  bins.distribute(Distribution::copy(sum, 0));
  tally(Vector<int>(numbers(257)), out(bins), 7);
  EXPECT_TRUE(holds(bins, host::tally(numbers(257), std::vector<int>(7))));
}

TEST_P(KernelShapes, MapWithABarrier) {
  const Map<int(int)> swap_pairs{R"(int func(int v, __local int* room) {
    room[get_local_id(0)] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    return room[get_local_id(0) ^ 1];
  })",
                                 {.work_group_size = 16}};
  const std::vector<int> data = numbers(22 * device_count());
  EXPECT_TRUE(holds(swap_pairs(Vector<int>(data), local(64)),
                    tabulate<int>(data.size(), [&](std::size_t i) { return data[i ^ 1]; })));
}

TEST_P(KernelShapes, BothReducesAloneAndFused) {
  for (const std::size_t size : sizes) {
    const std::vector<int> data = numbers(size);
    const Vector<int> x(data);
    EXPECT_EQ(sum(x).value(), host::sum(data));
    EXPECT_EQ(compose(x).value(), host::compose(data));
    EXPECT_EQ(sum(affine(x, 3, 1)).value(), host::sum(host::affine(data, 3, 1)));
    EXPECT_EQ(compose(affine(x, 3, 1)).value(), host::compose(host::affine(data, 3, 1)));
  }
}

TEST_P(KernelShapes, BothScans) {
  for (const std::size_t size : {2, 257, 17'001}) {
    const std::vector<int> data = numbers(size);
    Vector<int> x(data);
    EXPECT_TRUE(holds(composing.inclusive(x), host::composing(data)));
    EXPECT_TRUE(holds(composing.exclusive(out(x), x, 9), host::composing(data, 9)));
  }
}

TEST_P(KernelShapes, ScalarArithmeticAsAnExtra) {
  const Vector<int> x{1, 2, 3, 4};
  EXPECT_TRUE(holds(affine(x, sum(x) * sum(x), 1), {101, 201, 301, 401}));
}

}  // namespace
}  // namespace ossicle::test
