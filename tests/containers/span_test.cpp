// What read(), write() and row() return, and how long it lasts.

#include <ranges>
#include <thread>

#include <ossicle/image.hpp>
#include <ossicle/replicas.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Ints = std::vector<int>;

class Spans : public OnEverySetup {
 protected:
  /// Overwrites whatever memory of this size has been freed.
  static void reuse_memory(std::size_t size) {
    const std::vector<Vector<int>> others(8, Vector<int>(size, -1));
  }

  const Ints data = numbers(5003);
};
INSTANTIATE_TEST_SUITE_P(, Spans, testing::ValuesIn(device_setups()), setup_name);

int first_of(std::span<const int> elements) { return elements[0]; }

template <class T>
std::size_t count_in(std::span<T> elements) {
  return elements.size();
}

TEST(SpansOnHost, GoWhereverAStdSpanGoes) {
  static_assert(std::ranges::contiguous_range<HostSpan<int>> && std::ranges::view<HostSpan<int>>);
  Vector<int> x{3, 1, 2};
  // NOLINTBEGIN(bugprone-dangling-handle): `x` keeps the elements.
  const std::span<const int> plain = x.read();
  const std::span deduced = x.write();
  static_assert(std::is_same_v<decltype(deduced), const std::span<int>>);
  const std::span<const int> narrowed = x.write();
  const std::span<const int, 2> fixed = x.read().first<2>();
  const std::span<const int> chosen = x.empty() ? std::span<const int>() : x.read();
  // NOLINTEND(bugprone-dangling-handle)
  for (const int* start : {plain.data(), narrowed.data(), fixed.data(), chosen.data()}) {
    EXPECT_EQ(start, deduced.data());
  }
  EXPECT_EQ(first_of(x.write()) + first_of(x.read().last<1>()), 5);
  EXPECT_EQ(count_in(x.read()), 3U);
  EXPECT_EQ(std::as_bytes(x.read()).size() + std::as_writable_bytes(x.write()).size(), 24U);

  std::ranges::sort(x.write());
  const auto largest = std::ranges::max_element(x.read());
  EXPECT_EQ(largest - x.read().begin(), 2);

  auto some = x.read();
  some = some.subspan<1>();
  EXPECT_TRUE(holds(some, {2, 3}));
  some = plain.first(1);
  EXPECT_TRUE(holds(some, {1}));
  some = x.write();
  EXPECT_TRUE(holds(some, {1, 2, 3}));
  some = {};
  EXPECT_TRUE(some.empty());
}

TEST(SpansOnHost, ShowWhatTheHostWritesToElements) {
  Vector<int> x{1, 2, 3};
  const auto shown = x.read();
  x[0] = 7;
  x.set(1, 8);
  EXPECT_TRUE(holds(shown, {7, 8, 3}));
  const int* after = x.erase(x.begin(), x.end());
  EXPECT_EQ(after, x.end());
}

TEST(SpansOnHost, AreTakenAndDroppedByManyThreads) {
  const Vector<int> x(numbers(100));
  std::vector<HostSpan<const int>> spans(4);
  std::vector<std::thread> threads;
  threads.reserve(spans.size());
  for (HostSpan<const int>& span : spans) {
    threads.emplace_back([&] {
      for (int k = 0; k < 1000; ++k) span = x.read();
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const HostSpan<const int>& span : spans) EXPECT_TRUE(holds(span, numbers(100)));
}

TEST_P(Spans, KeepTheElementsOfATemporary) {
  const Vector<int> x(data);
  const Ints expected = host::affine(data, 2, 1);
  Ints seen;
  for (const int v : affine(x, 2, 1).read()) {
    if (seen.empty()) reuse_memory(data.size());
    seen.push_back(v);
  }
  EXPECT_EQ(seen, expected);

  const auto open = affine(x, 2, 1).write();
  const auto part = affine(x, 2, 1).read().subspan(1, 5).first(3).last(2);
  const auto sliced = affine(x, 2, 1).slice(2, 2).read();
  const auto row = Matrix<int>(data.size(), 1, affine(x, 2, 1)).row(4);
  const auto replica = Replicas(affine(x, 2, 1)).of(device_count() - 1);
  reuse_memory(data.size());
  reuse_memory(data.size() * device_count());
  EXPECT_TRUE(holds(open, expected));
  EXPECT_TRUE(holds(part, {expected[2], expected[3]}));
  EXPECT_TRUE(holds(sliced, {expected[2], expected[3]}));
  EXPECT_TRUE(holds(row, {expected[4]}));
  EXPECT_TRUE(holds(replica, expected));
}

TEST_P(Spans, FreeTheElementsWithTheLastOne) {
  start_counting();
  const std::uint64_t idle = context.stats().bytes_allocated;
  auto kept = on_devices(data).read();
  auto copy = kept;
  kept = {};
  EXPECT_GT(context.stats().bytes_allocated, idle);
  copy = {};
  EXPECT_EQ(context.stats().bytes_allocated, idle);
}

TEST_P(Spans, ForReadingKeepTheirElementsWhateverBecomesOfTheContainer) {
  using V = Vector<int>;
  const Stencil<int(int)> turn{"int func(int_window w) { return at(w, 1); }",
                               {.border = Border::wrap}};
  const Accumulate<int(int, Index)> add{"int func(int cell, Index i, int v) { return cell ^ v; }"};
  const std::vector<std::function<void(V&)>> changes{
      [&](V& v) { v = affine(v, 2, 1); },
      [&](V& v) { affine(out(v), v, 2, 1); },
      [&](V& v) { position(out(v), indices(3), 1); },
      [&](V& v) { affine(out(v.slice(1, 9)), v.slice(1, 9), 2, 1); },
      [&](V& v) { tally(V(4, 1), out(v), 3); },
      [&](V& v) { turn.iterate(v, 2); },
      [&](V& v) { add(out(v), 5); },
      [](V& v) { v.fill(1); },
      [](V& v) { v.assign(5, 1); },
      [](V& v) { v.resize(100'000, 1), v[0] = 1; },
      [](V& v) { v.clear(), v.push_back(1); },
      [](V& v) { v = V(); }};
  for (std::size_t k = 0; k < changes.size(); ++k) {
    V x = on_devices(data);
    V unseen = on_devices(data);
    const auto shown = x.read();
    changes[k](x);
    changes[k](unseen);
    EXPECT_TRUE(x == unseen) << "change " << k;
    reuse_memory(data.size());
    EXPECT_TRUE(holds(shown, data)) << "change " << k;
  }
}

TEST_P(Spans, ForReadingCostACallThatReadsNothing) {
  const Vector<int> x = on_devices(data);
  const auto shown = x.read();
  start_counting();
  const Vector<int> deferred = affine(x, 2, 1);
  EXPECT_EQ(context.stats().launches, 0U);
  context.finish();
  EXPECT_EQ(bytes_moved(context.stats()), 0U);
}

TEST_P(Spans, ForWritingReachEveryLaterCallAndNoEarlierOne) {
  for (const Distribution& distribution : distributions()) {
    Ints model = numbers(100'003);
    Vector<int> x(model);
    x.distribute(distribution);
    {
      const auto w = x.write();
      x.upload();
      w[0] = model[0] = 50;
      const Scalar<int> total = sum(x);
      const Vector<int> twice = affine(x, 2, 0);
      const Vector<int> part = affine(x.slice(0, 2), 1, 0);
      const Vector<int> copy = x;
      std::ranges::fill(w, 1);
      EXPECT_EQ(sum(x).value(), 100'003) << describe(distribution);
      EXPECT_EQ(total.value(), host::sum(model));
      EXPECT_TRUE(holds(twice, host::affine(model, 2, 0)));
      EXPECT_TRUE(holds(part, {50, model[1]}));
      EXPECT_TRUE(holds(copy, model));
      w[100'002] = 8;
    }
    EXPECT_EQ(sum(x).value(), 100'010) << describe(distribution);
  }
}

TEST_P(Spans, ForWritingReachExtrasAndFrames) {
  const Accumulate<int(int, Index)> add{
      "int func(int cell, Index i, __global const int* frame) { return cell + frame[i]; }"};
  Vector<int> frame{1, 2, 3}, total(3);
  const auto w = frame.write();
  const Vector<int> turned = gather(indices(3), frame, 2);
  for (int k = 1; k <= 3; ++k) {
    w[0] = 10 * k;
    add(out(total), frame);
  }
  w[0] = 0;
  EXPECT_TRUE(holds(turned, {3, 2, 1}));
  EXPECT_TRUE(holds(total, {60, 6, 9}));
}

TEST_P(Spans, ForWritingHoldEachResultWhenTheCallReturns) {
  using V = Vector<int>;
  const Stencil<int(int)> turn{"int func(int_window w) { return at(w, 1); }",
                               {.border = Border::wrap}};
  const Accumulate<int(int, Index)> add{"int func(int cell, Index i, int v) { return cell ^ v; }"};
  const auto has_moved = [](const V& now, const V& before) { return now.get(0) == before.get(1); };
  const std::vector<std::function<void(V&)>> changes{
      [&](V& v) { affine(out(v), v, 2, 1); },
      [&](V& v) { position(out(v), indices(v.size()), 3); },
      [&](V& v) { gather(out(v), indices(v.size()), v, v.size() - 1); },
      [&](V& v) { affine(out(v.slice(1, 9)), v.slice(0, 9), 2, 1); },
      [&](V& v) { tally(V(4, 1), out(v), 3); },
      [&](V& v) {
        v.distribute(Distribution::copy(std::plus<>(), 0));
        tally(V(4, 1), out(v), 3);
      },
      [&](V& v) { turn(out(v), v); },
      [&](V& v) { turn.iterate(v, 3); },
      [&](V& v) { EXPECT_EQ(turn.iterate(v, until(has_moved, {.every = 1, .limit = 3})), 1); },
      [&](V& v) { add(out(v), 5); },
      [](V& v) { v.fill(1); },
      [](V& v) { v.assign(v.size(), 2); }};
  for (std::size_t k = 0; k < changes.size(); ++k) {
    V x(data), plain(data);
    const auto w = x.write();
    changes[k](plain);
    changes[k](x);
    EXPECT_TRUE(same_elements<int>(w, plain.read())) << "change " << k;
    w[2] = plain[2] = 77;
    EXPECT_TRUE(affine(x, 1, 0) == plain) << "change " << k;
  }
}

TEST_P(Spans, ForWritingShowARowOrASliceAndFollowAMove) {
  Matrix<int> m{{1, 2}, {3, 4}};
  const auto row = m.row(1);
  EXPECT_EQ(sum(m).value(), 10);
  row[0] = 13;
  Image2D(Matrix<int>{{5, 6}, {7, 8}}).copy_to(m);
  row[1] = 0;
  EXPECT_EQ(sum(m).value(), 18);

  Vector<int> x{1, 2, 3};
  const auto last = x.slice(2, 1).write();
  const Vector<int> moved = std::move(x);
  EXPECT_EQ(sum(moved).value(), 6);
  last[0] = 52;
  EXPECT_EQ(sum(moved).value(), 55);
}

TEST_P(Spans, ForWritingFollowAnAssignmentOfTheSameShape) {
  Vector<int> x{1, 2, 3};
  const auto shown = x.write();
  x = affine(x, 1, 1);
  EXPECT_TRUE(holds(shown, {2, 3, 4}));
  shown[0] = 50;
  EXPECT_EQ(sum(x).value(), 57);
}

TEST_P(Spans, ForWritingKeepTheOldElementsOfAContainerThatGetsAnotherShape) {
  Vector<int> x(data), y(data);
  const auto assigned = x.write();
  const auto resized = y.write();
  x = affine(x.slice(0, 1), 2, 1);
  affine(out(y), y.slice(0, 3), 2, 1);
  reuse_memory(data.size());
  EXPECT_TRUE(holds(assigned, data));
  EXPECT_TRUE(holds(resized, data));
  assigned[0] = resized[0] = 0;
  EXPECT_TRUE(holds(x, host::affine({data[0]}, 2, 1)));
  EXPECT_TRUE(holds(y, host::affine({data[0], data[1], data[2]}, 2, 1)));
}

TEST_P(Spans, ThatAreGoneCostNothing) {
  Vector<int> x(data);
  x.write()[0] = data[0];
  x.upload();
  start_counting();
  const Vector<int> deferred = affine(x, 2, 1);
  EXPECT_EQ(context.stats().launches, 0U);
  affine(out(x), x, 2, 1);
  EXPECT_EQ(bytes_moved(context.stats()), 0U);
  EXPECT_TRUE(holds(x, host::affine(data, 2, 1)));
}

}  // namespace
}  // namespace ossicle::test
