// The new kernels of one call are built side by side, where a driver may gain by it.

#include <condition_variable>
#include <mutex>
#include <set>

#include "faults/faulty_driver.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

class Building : public OnFirstSetup {
 protected:
  /// It needs three kernels that no other Sort has.
  static Sort<int> new_sort() {
    static int sorts = 0;
    return Sort<int>{Source("bool before(int a, int b) { return a > b && NUMBER > 0; }")
                         .define("NUMBER", ++sorts)};
  }

  std::vector<int> descending() const {
    std::vector<int> sorted = elements;
    std::ranges::sort(sorted, std::greater());
    return sorted;
  }

  const std::vector<int> elements = numbers(200'000);
};

TEST_F(Building, KernelsForAGpuAreBuiltAtTheSameTime) {
  if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "one core";
  const Context like_a_gpu = first_device(1, {.treat_as = DeviceKind::gpu});
  const std::string& platform = like_a_gpu.devices()[0].platform;
  if (!platform.starts_with("NVIDIA") && platform != "Portable Computing Language")
    GTEST_SKIP() << "only a built kernel tells this driver's size of a group";
  const Context::Scope use{like_a_gpu};
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t begun = 0;
  const auto meet_another = [&] {
    std::unique_lock lock(mutex);
    ++begun;
    changed.notify_all();
    // It would otherwise never end.
    EXPECT_TRUE(changed.wait_for(lock, std::chrono::minutes(1), [&] { return begun > 1; }));
  };
  const Meanwhile meanwhile(Fault::build, meet_another, Threads::all);
  EXPECT_TRUE(holds(new_sort()(Vector<int>(elements)), descending()));
  EXPECT_EQ(begun, new_programs(like_a_gpu.stats()));
  EXPECT_GT(begun, 1U);
}

TEST_F(Building, KernelsForACpuAreBuiltByTheCaller) {
  const Context like_a_cpu = first_device(2, {.treat_as = DeviceKind::cpu});
  const Context::Scope use{like_a_cpu};
  std::mutex mutex;
  std::set<std::thread::id> builders;
  const auto note_thread = [&] {
    const std::scoped_lock lock(mutex);
    builders.insert(std::this_thread::get_id());
  };
  const Meanwhile meanwhile(Fault::build, note_thread, Threads::all);
  EXPECT_TRUE(holds(new_sort()(Vector<int>(elements)), descending()));
  EXPECT_EQ(builders, std::set{std::this_thread::get_id()});
}

TEST_F(Building, AFailureInAnyThreadReachesTheCallerAndCanBeRetried) {
  const Context like_a_gpu = first_device(1, {.treat_as = DeviceKind::gpu});
  const Context::Scope use{like_a_gpu};
  for (std::size_t spared = 0; spared < 6; ++spared) {
    const Sort<int> sort = new_sort();
    const Vector<int> x(elements);
    {
      const FaultyDriver driver(Fault::build, spared, true);
      EXPECT_THROW(sort(x).get(0), Error) << spared;
    }
    EXPECT_TRUE(holds(x, elements)) << spared;
    EXPECT_TRUE(holds(sort(x), descending())) << spared;
  }
}

}  // namespace
}  // namespace ossicle::test
