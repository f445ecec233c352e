// One thread's builds and waits leave the others free, and some calls do not wait at all.

#include <future>

#include <ossicle/rearrange.hpp>

#include "faults/faulty_driver.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

class Waiting : public OnEverySetup {
 protected:
  /// Inside each of the step's builds or waits, another thread makes a Vector and reads it.
  void expect_others_to_go_on(Fault kind, const std::function<void()>& step) const {
    std::vector<std::future<int>> others;
    const Meanwhile meanwhile(kind, [&] {
      others.push_back(std::async(std::launch::async, [&] {
        const Context::Scope use{context};
        return Vector<int>(4, 7)[3];
      }));
      // It would otherwise never end.
      EXPECT_EQ(others.back().wait_for(std::chrono::minutes(1)), std::future_status::ready);
    });
    step();
    EXPECT_FALSE(others.empty());
    for (std::future<int>& other : others) EXPECT_EQ(other.get(), 7);
  }

  static std::size_t waits_in(const std::function<void()>& step) {
    std::size_t waits = 0;
    const Meanwhile meanwhile(Fault::read, [&] { ++waits; });
    step();
    return waits;
  }

  const Filter<int> even{"bool even(int v) { return v % 2 == 0; }"};
  const std::vector<int> elements = numbers(5000);
};
INSTANTIATE_TEST_SUITE_P(, Waiting, testing::ValuesIn(device_setups()), setup_name);

TEST_P(Waiting, ABuildLeavesOtherThreadsFree) {
  static int builds = 0;
  const Map<int(int)> add{Source("int add(int v) { return v + TERM; }").define("TERM", ++builds)};
  expect_others_to_go_on(Fault::build, [&] {
    EXPECT_TRUE(holds(add(Vector<int>(elements)), host::affine(elements, 1, builds)));
  });
}

TEST_P(Waiting, ReadsAndFiltersLeaveOtherThreadsFree) {
  const Vector<int> x = on_devices(elements);
  expect_others_to_go_on(Fault::read, [&] { EXPECT_EQ(affine(x, 1, 2).get(9), elements[9] + 2); });
  const auto evens = std::ranges::count_if(elements, [](int v) { return v % 2 == 0; });
  expect_others_to_go_on(Fault::read, [&] { EXPECT_EQ(even(x).size(), evens); });
}

// On NVIDIA's driver the others must wait for the read, and hold the library's lock meanwhile. The
// read also frees a std::vector, for which it needs that lock.
TEST_P(Waiting, AReadThatFreesItsInputEndsWhileOtherThreadsUpload) {
  const auto other_read = [&] {
    const Context::Scope use{context};
    const Vector<int> x(elements);
    x.upload();
    return affine(x, 1, 3).get(5);
  };
  other_read();
  const Vector<int> y =
      subtract(Vector<int>(host::affine(elements, 2, 2)), Vector<int>(std::vector(elements)));
  std::vector<std::future<int>> others;
  const Meanwhile meanwhile(Fault::read, [&] {
    others.push_back(std::async(std::launch::async, other_read));
    others.back().wait_for(std::chrono::milliseconds(100));
  });
  EXPECT_EQ(y.get(9), elements[9] + 2);
  EXPECT_FALSE(others.empty());
  for (std::future<int>& other : others) EXPECT_EQ(other.get(), elements[5] + 3);
}

TEST_P(Waiting, FilterAndGatherWaitOnlyForTheHost) {
  const Vector<int> x = on_devices(elements);
  const Vector<int> order = on_devices(tabulate<int>(5000, [](std::size_t i) { return 4999 - i; }));
  context.finish();
  Vector<int> kept, turned = affine(x, 1, 0);
  EXPECT_EQ(waits_in([&] { kept = affine(even(x), 3, 1); }), 0U);
  // Devices with memories of their own hand each other the source through the host.
  const std::size_t waits = waits_in([&] {
    for (int k = 0; k < 5; ++k) turned = ossicle::gather(turned, order);
  });
  if (device_count() == 1) {
    EXPECT_EQ(waits, 0U);
  }
  EXPECT_TRUE(holds(turned, host::reversed(elements)));
  std::vector<int> expected = elements;
  std::erase_if(expected, [](int v) { return v % 2 != 0; });
  EXPECT_TRUE(holds(kept, host::affine(expected, 3, 1)));
}

}  // namespace
}  // namespace ossicle::test
