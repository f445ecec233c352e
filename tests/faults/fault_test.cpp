// Each call that a step makes to the driver fails in turn.

#include <ossicle/segments.hpp>

#include "faults/faulty_driver.hpp"
#include "support/stencils.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Elements = std::vector<int>;

/// Reads `x` and changes `y`.
using Step = std::function<void(const Vector<int>& x, Vector<int>& y)>;

class Faults : public OnEverySetup {
 protected:
  /// After any fault, `x` is as it was, and `y` has its old or its new elements or says that it is
  /// lost. A step that does not throw gives the same as without the fault.
  void expect_to_survive(const Step& step, std::size_t size = 3001) {
    x_ = numbers(size, 1);
    old_ = numbers(size, 2);
    std::size_t failures = 0;
    // A program that was built stays, so failing the second build moves on by one.
    for (std::size_t spared = 0, rounds = 0; rounds < 100; spared = (spared + 1) % 4, ++rounds) {
      const bool failed = attempt(step, Fault::build, spared, true);
      if (!failed && spared == 0) break;
    }
    for (const Fault kind : {Fault::allocation, Fault::enqueue, Fault::read}) {
      for (const bool lasts : {false, true}) {
        for (std::size_t k = 0; !HasFailure() && attempt(step, kind, k, lasts); ++k) ++failures;
      }
    }
    EXPECT_GT(failures, 0U);
    for (const auto& [trace, found] : outcomes_) {
      ASSERT_TRUE(found == old_ || found == right_) << trace;
    }
    outcomes_.clear();
  }

  std::size_t max_memory = 0;

 private:
  /// Returns whether the driver has failed.
  bool attempt(const Step& step, Fault kind, std::size_t spared, bool lasts) {
    const std::string trace = "fault " + std::to_string(static_cast<int>(kind)) + " after " +
                              std::to_string(spared) + (lasts ? " calls, lasting" : " calls");
    SCOPED_TRACE(trace);
    const Context fresh = same_devices({.max_memory = max_memory});
    const Context::Scope use{fresh};
    bool failed = false;
    {
      const Vector<int> x = on_devices(x_);
      Vector<int> y = on_devices(old_);
      const Vector<int> reader = affine(y, 1, 1);
      std::optional<Elements> result;
      {
        const FaultyDriver driver(kind, spared, lasts);
        result = elements_after([&] { step(x, y); }, y);
        failed = driver.has_failed();
      }
      if (!failed) right_ = result.value_or(Elements());
      EXPECT_TRUE(result || failed);
      EXPECT_TRUE(holds(x, x_));
      const std::optional<Elements> earlier = elements_after([] {}, reader);
      EXPECT_TRUE(earlier ? earlier == host::affine(old_, 1, 1) : failed);
      // The devices and the host must agree on whatever is left.
      const std::optional<Elements> copied = elements_after([&] { y = affine(y, 1, 0); }, y);
      EXPECT_TRUE(!result || copied == result);
      if (copied) outcomes_.emplace_back(trace, *copied);
      if (result) successes_.push_back(*result);
    }
    EXPECT_EQ(sum(Vector<int>(x_)).value(), host::sum(x_));
    fresh.finish();
    EXPECT_EQ(fresh.stats().bytes_allocated, 0U);
    if (!failed) {
      for (const Elements& result : std::exchange(successes_, {})) EXPECT_TRUE(result == right_);
    }
    return failed;
  }

  /// Nothing if the action or the reading throws one of Ossicle's errors.
  static std::optional<Elements> elements_after(Action action, const Vector<int>& container) {
    try {
      action();
      return Elements(container.begin(), container.end());
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  Elements x_, old_, right_;
  std::vector<std::pair<std::string, Elements>> outcomes_;
  std::vector<Elements> successes_;
};

/// The longest tests run only on single devices. As neighbours, those go to different shards.
std::vector<DeviceSetup> single_devices_first() {
  std::vector<DeviceSetup> setups = device_setups();
  std::ranges::stable_sort(setups, {},
                           [](const DeviceSetup& setup) { return setup.devices.size(); });
  return setups;
}
INSTANTIATE_TEST_SUITE_P(, Faults, testing::ValuesIn(single_devices_first()), setup_name);

TEST_P(Faults, InAFusedChain) {
  expect_to_survive([&](const auto& x, auto& y) { y = affine(subtract(x, y), compose(x), 1); });
}

TEST_P(Faults, InAZipInPlace) {
  expect_to_survive([&](const auto& x, auto& y) { subtract(out(y), y, x); });
  expect_to_survive([&](const auto& x, auto& y) {
    subtract(out(y.slice(1, 2000)), y.slice(0, 2000), x.slice(7, 2000));
  });
}

TEST_P(Faults, InAScanInPlace) {
  expect_to_survive([&](const auto& /*x*/, auto& y) { composing.inclusive(out(y), y); });
}

TEST_P(Faults, InASortAndAFilter) {
  const Sort<int> ascending;
  const Filter<int> below{"bool func(int v, int limit) { return v < limit; }"};
  expect_to_survive([&](const auto& /*x*/, auto& y) { ascending(out(y), y); }, 301);
  expect_to_survive([&](const auto& /*x*/, auto& y) { below(out(y), y, 0); });
}

TEST_P(Faults, InWorkOnIrregularData) {
  if (device_count() > 1) GTEST_SKIP() << "one device shows it";
  const Sort<int> ascending;
  expect_to_survive(
      [&](const auto& x, auto& y) {
        sum.segments(out(y), x, Segments{0, 7, 7, 301});
      },
      301);
  expect_to_survive(
      [&](const auto& x, auto& y) { ascending.set_union(out(y), ascending(x), ascending(y)); },
      301);
  // These wait for a count half-way.
  expect_to_survive([&](const auto& /*x*/, auto& y) { ascending(out(y), y); }, 33'000);
  expect_to_survive([&](const auto& /*x*/, auto& y) { ascending.top(out(y), y, 5); }, 17'000);
}

TEST_P(Faults, InTheStepsOfAStencil) {
  const Box box(1, {1, 2, 0, 0, 0, 0}, Border::wrap);
  expect_to_survive([&](const auto& /*x*/, auto& y) { box.stencil().iterate(y, 3); });
}

TEST_P(Faults, WhileCopiesAreCombined) {
  expect_to_survive([&](const auto& x, auto& y) {
    y.distribute(Distribution::copy(sum, 0));
    tally(x, out(y), static_cast<int>(y.size()));
  });
}

TEST_P(Faults, InAFrameOfAnAccumulate) {
  const Accumulate<int(int, Index)> add{
      "int func(int cell, Index i, global const int* frame) { return cell + frame[i]; }"};
  expect_to_survive([&](const auto& x, auto& y) { add(out(y), x); });
}

TEST_P(Faults, InCopiesAndHostAccess) {
  if (context.devices()[0].shares_host_memory) GTEST_SKIP() << "the driver has no part in these";
  expect_to_survive([&](const auto& x, auto& y) { y = Vector<int>(x); });
  expect_to_survive([&](const auto& x, auto& y) { y.set(2000, y.read()[5] + x.get(7)); });
  expect_to_survive([&](const auto& x, auto& y) { y.write()[3] = x.read()[3000]; });
}

TEST_P(Faults, InLargeTransfers) {
  if (device_count() > 1) GTEST_SKIP() << "one device shows it";
  expect_to_survive(
      [&](const auto& /*x*/, auto& y) {
        y = affine(Vector<int>(y.read().begin(), y.read().end()), 2, 1);
      },
      1'100'000);
}

TEST_P(Faults, InCallsThatAreStreamed) {
  if (device_count() > 1) GTEST_SKIP() << "one device shows it";
  const Sort<int> ascending;
  const Filter<int> below{"bool func(int v, int limit) { return v < limit; }"};
  const Box box(1, {1, 2, 0, 0, 0, 0}, Border::wrap);
  max_memory = 3000;
  const auto expect_in_chunks = [&](const Step& step) { expect_to_survive(step, 700); };
  expect_in_chunks([&](const auto& x, auto& y) { y = affine(subtract(x, y), compose(x), 1); });
  expect_in_chunks([&](const auto& x, auto& y) { subtract(out(y), y, x); });
  expect_in_chunks([&](const auto& /*x*/, auto& y) { composing.inclusive(out(y), y); });
  expect_in_chunks([&](const auto& /*x*/, auto& y) { below(out(y), y, 0); });
  expect_in_chunks([&](const auto& /*x*/, auto& y) { box.stencil().iterate(y, 20); });
  max_memory = 40'000;
  expect_to_survive([&](const auto& /*x*/, auto& y) { ascending(out(y), y); }, 4500);
}

TEST_P(Faults, LeaveNoBufferBehind) {
  const auto run = [&] {
    expect_to_survive([&](const auto& x, auto& y) { y = composing.exclusive(x, 1); });
    return memory_references();
  };
  const std::ptrdiff_t references = run();
  EXPECT_LE(run(), references);
}

}  // namespace
}  // namespace ossicle::test
