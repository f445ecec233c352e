// A deferred call gives what it would have given had it run at once.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class Deferral : public OnEverySetup {
 protected:
  struct Change {
    const char* name;
    std::function<void(Vector<int>&)> apply;
  };

  std::vector<Change> changes() const {
    using V = Vector<int>;
    return {{"[]", [](V& v) { v[500] = 1; }},
            {"write", [](V& v) { std::ranges::fill(v.write(), 1); }},
            {"set", [](V& v) { v.set(500, 1); }},
            {"fill", [](V& v) { v.fill(1); }},
            {"assign", [](V& v) { v.assign(5, 1); }},
            {"shrink and grow", [](V& v) { v.resize(1), v.resize(size, 1); }},
            {"grow", [](V& v) { v.resize(100 * size, 1); }},
            {"erase", [](V& v) { v.erase(v.cbegin()); }},
            {"clear and push_back", [](V& v) { v.clear(), v.push_back(1); }},
            {"copy over",
             [](V& v) {
               const V other(size, 1);
               v = other;
             }},
            {"move over", [](V& v) { v = V(size, 1); }},
            {"move away and write", [](V& v) { V(std::move(v)).fill(1); }},
            {"swap and write",
             [](V& v) {
               V other(size);
               swap(v, other);
               other[500] = 1;
             }},
            {"redistribute", [](V& v) { v.distribute(Distribution::single()); }},
            {"leading out", [&](V& v) { position(out(v), indices(size), 1); }},
            {"resized out", [&](V& v) { position(out(v), indices(3), 1); }},
            {"in place", [&](V& v) { affine(out(v), v, 0, 1); }},
            {"out extra",
             [&](V& v) {
               tally(V{0, 500}, out(v), size);
             }},
            {"only destroy", [](V&) {}}};
  }

  /// Makes a result from a container, which is then changed and destroyed.
  void expect_unaffected(const std::function<Vector<int>(const Vector<int>&)>& call,
                         const std::vector<int>& expected) const {
    for (const Change& change : changes()) {
      for (const bool from_devices : {false, true}) {
        Vector<int> result;
        {
          Vector<int> x = from_devices ? on_devices(data) : Vector<int>(data);
          result = call(x);
          change.apply(x);
        }
        // This would take over the container's memory if it had been released too early.
        const Vector<int> successor = on_devices(std::vector<int>(size, -1));
        EXPECT_TRUE(holds(result, expected)) << change.name << ", from devices: " << from_devices;
      }
    }
  }

  static constexpr std::size_t size = 1001;
  const std::vector<int> data = numbers(size);
};
INSTANTIATE_TEST_SUITE_P(, Deferral, testing::ValuesIn(device_setups()), setup_name);

TEST_P(Deferral, ChangingAnInputLeavesTheResult) {
  expect_unaffected([&](const Vector<int>& x) { return affine(x, 2, 1); },
                    host::affine(data, 2, 1));
}

TEST_P(Deferral, ChangingTheInputOfAChainLeavesTheResult) {
  expect_unaffected([&](const Vector<int>& x) { return affine(affine(x, 2, 1), 3, 4); },
                    host::affine(data, 6, 7));
}

TEST_P(Deferral, ChangingAnExtraLeavesTheResult) {
  expect_unaffected([&](const Vector<int>& x) { return gather(indices(size), x, size - 1); },
                    host::reversed(data));
}

TEST_P(Deferral, ChangingTheInputOfARunningCallLeavesTheResult) {
  expect_unaffected(
      [&](const Vector<int>& x) {
        Vector<int> result;
        affine(out(result), x, 2, 1);
        return result;
      },
      host::affine(data, 2, 1));
}

TEST_P(Deferral, ChangingADeferredIntermediateLeavesItsConsumer) {
  const Vector<int> x(data);
  for (const Change& change : changes()) {
    Vector<int> middle = affine(x, 2, 1);
    const Vector<int> result = affine(middle, 3, 4);
    change.apply(middle);
    Vector<int> stored(host::affine(data, 2, 1));
    change.apply(stored);
    EXPECT_TRUE(holds(result, host::affine(data, 6, 7))) << change.name;
    EXPECT_TRUE(same_elements(middle.read(), stored.read())) << change.name;
  }
}

TEST_P(Deferral, ValuesAreTakenAtTheCall) {
  int factor = 2;
  const Vector<int> result = affine(Vector<int>(data), factor, 1);
  factor = 3;
  EXPECT_TRUE(holds(result, host::affine(data, factor - 1, 1)));
}

TEST_P(Deferral, FinishComputesLiveResultsOnly) {
  const Vector<int> x(data);
  affine(x, 5, 5);
  const Vector<int> live = affine(x, 2, 1);
  EXPECT_EQ(context.stats().launches, 0U);
  context.finish();
  EXPECT_EQ(context.stats().launches, device_count());
  EXPECT_TRUE(holds(live, host::affine(data, 2, 1)));
  EXPECT_EQ(context.stats().launches, device_count());
}

TEST_P(Deferral, SideEffectsHappenOnceAnElementInProgramOrder) {
  const Map<int(Index)> exchange{R"(int func(Index i, __global int* cells, int digit) {
    const int old = cells[i];
    cells[i] = 10 * old + digit;
    return old;
  })"};
  Vector<int> cells(data);
  const Vector<int> first = exchange(indices(size), out(cells), 1);
  exchange(indices(size), out(cells), 2);
  const Vector<int> third = exchange(indices(size), out(cells), 3);
  EXPECT_EQ(sum(third).value(), host::sum(host::affine(data, 100, 12)));
  EXPECT_TRUE(holds(subtract(third, first), host::affine(data, 99, 12)));
  EXPECT_TRUE(holds(cells, host::affine(data, 1000, 123)));
}

}  // namespace
}  // namespace ossicle::test
