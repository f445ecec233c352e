#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(Threads);

TEST_P(Threads, ShareASkeletonFromAColdStart) {
  const Map<int(int)> cold{"int func(int v, int thread) { return 17 * v - thread; }"};
  in_threads(context, 8, [&](int thread) {
    for (std::size_t round = 0; round < 20; ++round) {
      const std::vector<int> data = numbers(1000 + round, thread);
      const Vector<int> result = cold(Vector<int>(data), thread);
      ASSERT_TRUE(holds(result, host::affine(data, 17, -thread)));
      ASSERT_EQ(sum(result).value(), host::sum(host::affine(data, 17, -thread)));
    }
  });
}

TEST_P(Threads, CalculateWithScalarsOfTheirOwn) {
  in_threads(context, 8, [&](int thread) {
    for (std::size_t round = 0; round < 20; ++round) {
      const std::vector<int> data = numbers(1000 + round, thread);
      ASSERT_EQ((sum(Vector<int>(data)) / 2).value(), host::sum(data) / 2);
    }
  });
}

TEST_P(Threads, ReadOneDeferredResult) {
  const std::vector<int> expected = host::affine(numbers(10'007), 2, 1);
  for (int round = 0; round < 10; ++round) {
    const Vector<int> shared = affine(Vector<int>(numbers(10'007)), 2, 1);
    const Scalar<int> total = sum(Vector<int>(expected));
    in_threads(context, 8, [&](int thread) {
      if (thread % 4 == 0) {
        EXPECT_EQ(shared.get(thread), expected[thread]);
      } else if (thread % 4 == 1) {
        EXPECT_EQ(sum(shared).value(), host::sum(expected));
      } else if (thread % 4 == 2) {
        EXPECT_TRUE(holds(Vector<int>(shared), expected));
      }
      EXPECT_TRUE(holds(shared, expected));
      EXPECT_EQ(total.value(), host::sum(expected));
    });
  }
}

TEST_P(Threads, AddUpAnotherThreadsResultInOneOrder) {
  const Stencil<float(float)> next{"float next(float_window w) { return at(w, 1, 0); }"};
  const Filter<float> large{"bool large(float v) { return v > 0.1f; }"};
  const Matrix<float> m(301, 500, fractions(150'500));
  const auto expect_one_order = [&](const auto& call) {
    const auto stored = call();
    context.finish();
    const float expected = float_sum(stored);
    const auto pending = call();
    in_threads(context, 4, [&](int) { EXPECT_EQ(float_sum(pending).value(), expected); });
  };
  expect_one_order([&] { return next(m); });
  expect_one_order([&] { return large(m); });
}

TEST_P(Threads, FinishAMapOfAFilterForAnotherThread) {
  const Filter<int> below{"bool below(int v) { return v < 50; }"};
  const Vector<int> kept = below(Vector<int>{1, 70, 2, 3}), shifted = affine(kept, 1, 100);
  in_threads(context, 1, [&](int) { context.finish(); });
  const Scalar<int> total = sum(shifted);
  EXPECT_EQ(kept.size(), 3U);
  const Vector<int> other = on_devices(std::vector{7, 7, 7, 7}),
                    more = on_devices(std::vector{8, 8, 8});
  EXPECT_TRUE(holds(shifted, {101, 102, 103}));
  EXPECT_EQ(total.value(), 306);
}

TEST_P(Threads, WriteAnInputWhileAnotherReadsItsResult) {
  const std::vector<int> data = numbers(10'007);
  for (int round = 0; round < 30; ++round) {
    Vector<int> x(data);
    const Vector<int> result = affine(x, 2, 1);
    in_threads(context, 3, [&](int thread) {
      if (thread == 0) {
        std::ranges::fill(x.write(), 0);
      } else if (thread == 1) {
        context.finish();
      } else {
        EXPECT_TRUE(holds(result, host::affine(data, 2, 1)));
      }
    });
  }
}

TEST_P(Threads, WriteDifferentElementsOfOneContainer) {
  Vector<int> x = affine(Vector<int>(numbers(8000)), 2, 0);
  in_threads(context, 8, [&](int thread) {
    for (std::size_t i = thread; i < 8000; i += 8) x[i] += 1;
  });
  EXPECT_TRUE(holds(affine(x, 1, 0), host::affine(numbers(8000), 2, 1)));
}

TEST_P(Threads, ConstructSkeletonsAndContextsAroundOneInput) {
  const std::vector<int> data = numbers(1001);
  const Vector<int> shared = on_devices(data);
  in_threads(context, 8, [&](int thread) {
    const Context::Scope use{first_device(1 + thread % 3)};
    const Map<int(int)> own{affine.source()};
    EXPECT_TRUE(holds(own(shared, thread, 1), host::affine(data, thread, 1)));
  });
}

}  // namespace
}  // namespace ossicle::test
