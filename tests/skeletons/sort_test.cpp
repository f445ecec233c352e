#include "skeletons/sorting.hpp"

namespace ossicle::test {
namespace {

class SortTest : public OnEverySetup, protected Sorts {};
INSTANTIATE_TEST_SUITE_P(, SortTest, testing::ValuesIn(device_setups()), setup_name);

TEST_P(SortTest, IsStableAtEverySize) {
  for (const std::size_t size : {0, 1, 2, 3, 33, 257, 2048, 4352, 4353, 7680, 7681, 70'001}) {
    EXPECT_TRUE(sort_as_on_the_host(sort_keys(size, size / 2 + 1))) << size;
  }
  EXPECT_TRUE(sort_as_on_the_host(sort_keys(10'007, 5)));
}

TEST_P(SortTest, TakesEveryDistribution) {
  for (const Distribution& distribution : distributions()) {
    for (const std::size_t size : {2, 9001}) {
      EXPECT_TRUE(sort_as_on_the_host(sort_keys(size, 999), distribution))
          << describe(distribution);
    }
  }
}

TEST_P(SortTest, MatchesTheStandardLibraryOnOneToFourDevices) {
  Random random(device_count());
  for (std::size_t round = 0; round < 16; ++round) {
    const std::size_t count = round % 4 + 1;
    const Context::Scope use{first_device(count)};
    const std::size_t size = random.below(std::size_t{4} << random.below(14));
    std::vector<int> keys = sort_keys(size, std::size_t{1} << random.below(20), round);
    const std::size_t pattern = random.below(4);
    if (pattern < 2) keys = sorted(keys);
    if (pattern == 0) keys = host::reversed(keys);
    const auto weights = tabulate<double>(count, [&](std::size_t) { return 1 << random.below(6); });
    EXPECT_TRUE(sort_as_on_the_host(keys, Distribution::block(weights))) << "round " << round;
  }
}

TEST_P(SortTest, ABadComparatorLosesNoRecord) {
  for (const std::size_t size : {2, 100, 30'011}) {
    const std::vector<int> keys = sort_keys(size, 999);
    const Vector<int> x(keys);
    for (const Rule rule : {Rule::less_or_equal, Rule::always, Rule::cyclic}) {
      const auto [moved, values] = by_rule.by_key(x, positions(size), rule);
      const std::vector<int> order(values.begin(), values.end());
      ASSERT_TRUE(holds(positions(size), sorted(order))) << size;
      EXPECT_TRUE(holds(moved, in_order(keys, order))) << size;
    }
    EXPECT_TRUE(holds(by_rule(x, Rule::less_or_equal), sorted(keys)));
  }
}

TEST_P(SortTest, WritesIntoItsInputs) {
  const std::vector<int> keys = sort_keys(20'011, 5000);
  const std::vector<int> order = stable_order(keys, std::less());
  for (const bool radix : {true, false}) {
    const auto sort = [&](Vector<int>& to_keys, Vector<int>& to_values, auto&... inputs) {
      radix ? ascending.by_key(out(to_keys), out(to_values), inputs...)
            : by_rule.by_key(out(to_keys), out(to_values), inputs..., Rule::less);
      return holds(to_keys, in_order(keys, order)) && holds(to_values, order);
    };
    Vector<int> a = on_devices(keys);
    Vector<int> b = positions(keys.size());
    EXPECT_TRUE(sort(a, b, a, b)) << radix;
    a = on_devices(keys);
    b = positions(keys.size());
    EXPECT_TRUE(sort(b, a, a, b)) << radix;
  }
  std::vector<int> own = keys;
  Vector<int> borrowed = Vector<int>::borrow(own);
  EXPECT_EQ(&ascending(out(borrowed), borrowed), &borrowed);
  EXPECT_EQ(own, sorted(keys));
}

TEST_P(SortTest, TakesSlicesThatOverlap) {
  std::vector<int> keys = sort_keys(9001, 9001);
  Vector<int> x(keys);
  ascending(out(x.slice(1, 5000)), x.slice(1, 5000));
  std::sort(keys.begin() + 1, keys.begin() + 5001);
  EXPECT_TRUE(holds(x, keys));
  ascending(out(x.slice(3003, 4000)), x.slice(4001, 4000));
  std::ranges::copy(sorted({keys.begin() + 4001, keys.begin() + 8001}), keys.begin() + 3003);
  EXPECT_TRUE(holds(x, keys));
}

TEST_P(SortTest, NeedsOneSpareCopyAndOneExchange) {
  // A fixed permutation, so that the result is known. More than one group finds the merges' splits.
  const std::size_t size = 1'200'007;
  const auto keys = tabulate<int>(size, [&](std::size_t i) { return i * 7919 % size; });
  const Vector<int> expected = positions(size);
  const std::size_t bytes = size * sizeof(int);
  const bool one_kind = context.devices().front().kind == context.devices().back().kind;
  // The portable radix sort has rows of counts for each of a card's many compute units.
  const DeviceInfo first = context.devices().front();
  const bool looks_back =
      first.platform.starts_with("NVIDIA") && std::getenv("OSSICLE_VENDOR_PATHS") == nullptr;
  const std::size_t counts =
      first.kind == DeviceKind::gpu && !looks_back ? first.compute_units * 17 * 1024 : 0;
  for (const bool radix : {true, false}) {
    Vector<int> x = on_devices(keys);
    start_counting();
    radix ? ascending(out(x), x) : by_rule(out(x), x, Rule::less);
    context.finish();
    const Stats stats = context.stats();
    EXPECT_TRUE(std::ranges::equal(x.read(), expected.read())) << radix;
    // The host asks in which of their bytes the keys differ.
    const std::size_t summary = radix ? bytes / 200 : 0;
    EXPECT_LE(bytes_moved(stats), device_count() > 1 ? bytes - 1 : summary);
    if (!one_kind) continue;
    EXPECT_LT(stats.peak_bytes_allocated, bytes / 100 * 215 + (radix ? counts : 0));
    EXPECT_LT(stats.bytes_downloaded + stats.bytes_uploaded, 1000 + summary);
  }
}

TEST_P(SortTest, TakesInFusedInputs) {
  const std::size_t size = 30'011;
  const std::vector<int> keys = host::position(size, 1'234'567'891);
  const std::vector<int> order = stable_order(keys, std::less());
  const auto run = [&](const Sort<int>& sort, auto... extras) {
    start_counting();
    const auto [moved, values] =
        sort.by_key(position(indices(size), 1'234'567'891), position(indices(size), 1), extras...);
    const Stats fused = context.stats();
    EXPECT_TRUE(holds(moved, in_order(keys, order)));
    EXPECT_TRUE(holds(values, order));
    const Vector<int> stored(keys);
    start_counting();
    sort.by_key(stored, positions(size), extras...);
    EXPECT_EQ(fused.launches, context.stats().launches);
  };
  run(ascending);
  run(by_rule, Rule::less);
}

TEST_P(SortTest, NeedsNoRoomForASecondCopy) {
  const std::size_t limit = 1 << 20;
  const Context small = first_device(1, {.max_memory = limit});
  const Context::Scope use{small};
  const std::vector<int> keys = sort_keys(limit / sizeof(int) * 2 / 3, 9999);
  Vector<int> x(keys);
  affine(out(x), x, 1, 0);
  EXPECT_TRUE(holds(by_rule(x, Rule::less), sorted(keys)));
  EXPECT_TRUE(holds(ascending(out(x), x), sorted(keys)));
}

class SortCalls : public OnFirstSetup, protected Sorts {};

TEST_F(SortCalls, WorksInSmallGroups) {
  for (const std::size_t limit : {1, 12, 64}) {
    const Context::Scope use{
        first_device(1, {.treat_as = DeviceKind::gpu, .max_work_group_size = limit})};
    for (const std::size_t size : {1, 33, 129, 257, 4097}) {
      const std::vector<int> keys = sort_keys(size, 999);
      const Vector<int> x(keys);
      EXPECT_TRUE(holds(ascending(x), sorted(keys))) << size << " in " << limit;
      EXPECT_TRUE(
          holds(by_rule(x, Rule::by_last_digit), in_order(keys, stable_order(keys, by_last_digit))))
          << size << " in " << limit;
    }
  }
}

TEST_F(SortCalls, InPlaceEqualsOutOfPlace) {
  Vector<int> x(numbers(10'000'000));
  const Vector<int> result = ascending(x);
  EXPECT_TRUE(std::is_sorted(result.data(), result.data() + result.size()));
  Vector<int> y = x;
  ascending(out(x), x);
  by_rule(out(y), y, Rule::less);
  for (const Vector<int>* other : {&x, &y}) {
    EXPECT_TRUE(std::equal(result.data(), result.data() + result.size(), other->data()));
  }
}

TEST_F(SortCalls, AFurtherSizeCausesNoBuild) {
  const Context three = first_device(3);
  const Context::Scope use{three};
  // A function of its own, so that no other test has built its kernels.
  const Sort<int> by_rank{
      "bool func(int a, int b, __global const int* rank) { return rank[a] < rank[b]; }",
      {.descending = true}};
  const auto check = [&](std::size_t size) {
    const std::vector<int> ranks = sort_keys(size, 999);
    const std::vector<int> order = stable_order(ranks, std::greater());
    const auto [keys, values] = by_rank.by_key(positions(size), indices(size), Vector<int>(ranks));
    EXPECT_TRUE(holds(keys, order));
    EXPECT_TRUE(holds(values, {order.begin(), order.end()}));
  };
  check(1000);
  three.reset_stats();
  check(50'021);
  check(1);
  EXPECT_EQ(new_programs(three.stats()), 0U);
}

TEST_F(SortCalls, RunsThroughAMatrixRowByRow) {
  const Matrix<int> result = ascending(Matrix<int>(2, 3, std::vector{5, -1, 4, 0, 9, 2}));
  EXPECT_EQ(result.rows(), 2U);
  EXPECT_TRUE(holds(result, {-1, 0, 2, 4, 5, 9}));
}

TEST_F(SortCalls, RefusesWhatItCannotRun) {
  const auto refuses = [](const char* source, Words words) {
    return throws<SourceError>([&] { Sort<int>{source}.facts(); }, words);
  };
  EXPECT_TRUE(refuses("int func(int a, int b) { return a - b; }", {"Sort", "bool", "int"}));
  EXPECT_TRUE(refuses("bool func(int a) { return a; }", {"2 parameters"}));
  EXPECT_TRUE(refuses("bool func(int a, int b) { return get_local_id(0); }", {"work-item"}));

  Vector<int> keys{2, 1};
  Vector<int> values{3, 4, 5};
  EXPECT_TRUE(throws<ArgumentError>([&] { ascending(out(keys), keys, 1); }, {"extra"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { by_rule(out(keys), keys); }, {"`rule`"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { ascending.by_key(keys, values); }, {"differ in size"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [&] { by_rule.by_key(out(keys), out(values), keys, values, 0); }, {"differ in size"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { ascending.by_key(out(keys), out(keys), keys, keys); },
                                    {"twice"}));
  EXPECT_TRUE(holds(keys, {2, 1}));
  EXPECT_TRUE(holds(values, {3, 4, 5}));
}

// Oclgrind runs this suite.
class SortKernelShapes : public OnEverySetup, protected Sorts {};
INSTANTIATE_TEST_SUITE_P(, SortKernelShapes, testing::ValuesIn(device_setups()), setup_name);

TEST_P(SortKernelShapes, BothSortsInPlaceAndABadComparator) {
  const std::vector<int> keys = sort_keys(device_count() == 1 ? 4400 : 100, 999);
  Vector<int> x(keys);
  Vector<int> values = positions(keys.size());
  by_rule.by_key(out(x), out(values), x, values, Rule::cyclic);
  by_rule.by_key(out(values), out(x), values, x, Rule::less);
  EXPECT_TRUE(holds(x, keys));
  ascending.by_key(out(x), out(values), x, values);
  EXPECT_TRUE(holds(values, stable_order(keys, std::less())));
}

}  // namespace
}  // namespace ossicle::test
