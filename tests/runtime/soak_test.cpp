#include "support/heap.hpp"
#include "support/stencils.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

class Soak : public OnFirstSetup {
 protected:
  static constexpr int threads = 8;
  static constexpr std::size_t calls_a_round = 10;

  void run(const Context& shared, std::size_t calls) const {
    in_threads(shared, threads, [&](int thread) {
      Random random(thread);
      for (std::size_t k = 0; k < calls / threads / calls_a_round && !HasFailure(); ++k) {
        round(numbers(1 + random.below(300), random.bits()), random.number());
      }
    });
    shared.finish();
  }

 private:
  void round(const std::vector<int>& data, int factor) const {
    const Vector<int> x(data);
    const Vector<int> dropped = affine(x, factor, 0);
    Vector<int> y = subtract(affine(x, factor, 1), x);
    const Scalar<int> total = sum(y);
    composing.inclusive(out(y), y);
    y = box_.stencil()(affine(y, 1, total));
    const Vector<int> kept = ascending_(below_(y, 0));

    std::vector<int> expected = host::subtract(host::affine(data, factor, 1), data);
    expected = host::affine(host::composing(expected), 1, host::sum(expected));
    expected = box_.expected({static_cast<int>(data.size())}, expected);
    ASSERT_EQ(compose(y).value(), host::compose(expected));
    std::erase_if(expected, [](int v) { return v >= 0; });
    std::ranges::sort(expected);
    ASSERT_TRUE(holds(kept, expected));
  }

  Box box_{1, {1, 1, 0, 0, 0, 0}, Border::wrap};
  Filter<int> below_{"bool func(int v, int limit) { return v < limit; }"};
  Sort<int> ascending_;
};

TEST_F(Soak, AMillionCallsFromEightThreadsLeaveMemoryFlat) {
  const Context two = first_device(2);
  const Context on_copies = first_device(1, {.treat_as = DeviceKind::gpu});
  const auto soak = [&](std::size_t calls) {
    run(two, calls / 10 * 9);
    run(on_copies, calls / 10);
    EXPECT_EQ(two.stats().bytes_allocated + on_copies.stats().bytes_allocated, 0U);
    return heap_in_use();
  };
  const std::size_t before = soak(50'000);
  const std::size_t after = soak(1'000'000);
  RecordProperty("heap_before", std::to_string(before));
  RecordProperty("heap_after", std::to_string(after));
  // One byte a call.
  EXPECT_LT(after, before + 1'000'000);
}

}  // namespace
}  // namespace ossicle::test
