#include <cstring>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

constexpr int start_value = 0x12345679;

/// Runs of 1 to `longest` keys. Runs that are not neighbours often have the same key.
std::vector<int> random_keys(std::size_t size, std::size_t longest, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<int> keys;
  for (int key = 0; keys.size() < size; key = (key + 1 + static_cast<int>(random.below(2))) % 3) {
    keys.resize(std::min(size, keys.size() + 1 + random.below(longest)), key);
  }
  return keys;
}

/// What host loops give for `compose`.
struct Expected {
  Expected(const std::vector<int>& all_keys, const std::vector<int>& values) {
    const auto then = [](int a, int b) { return host::compose({a, b}); };
    for (std::size_t begin = 0, end = 0; begin < values.size(); begin = end) {
      while (end < values.size() && all_keys[end] == all_keys[begin]) ++end;
      const std::vector<int> run(values.data() + begin, values.data() + end);
      std::ranges::copy(host::composing(run), std::back_inserter(inclusive));
      std::ranges::copy(host::composing(run, start_value), std::back_inserter(exclusive));
      keys.push_back(all_keys[begin]);
      totals.push_back(then(start_value, inclusive.back()));
    }
  }

  std::vector<int> keys, totals, inclusive, exclusive;
};

class KeyedTest : public OnEverySetup {
 protected:
  void check(const Vector<int>& keys, const Vector<int>& values, const Expected& expected) const {
    const auto [run_keys, totals] = compose_from.by_key(keys, values);
    EXPECT_TRUE(holds(run_keys, expected.keys));
    EXPECT_TRUE(holds(totals, expected.totals));
    EXPECT_TRUE(holds(composing.inclusive_by_key(keys, values), expected.inclusive));
    EXPECT_TRUE(holds(composing.exclusive_by_key(keys, values, start_value), expected.exclusive));
  }

  void check(std::size_t size, std::size_t longest, std::uint64_t seed = 1) const {
    SCOPED_TRACE(std::to_string(size) + " in runs up to " + std::to_string(longest));
    const std::vector<int> keys = random_keys(size, longest, seed), values = numbers(size, seed);
    check(Vector<int>(keys), Vector<int>(values), {keys, values});
  }

  const Reduce<int(int)> compose_from{compose.source(), start_value};
};
INSTANTIATE_TEST_SUITE_P(, KeyedTest, testing::ValuesIn(device_setups()), setup_name);

class KeyTest : public OnFirstSetup {};

TEST_P(KeyedTest, KeepsOperandOrderAndAppliesTheStartValueOnceARun) {
  for (const std::size_t size : awkward_sizes()) {
    for (const std::size_t longest : {1, 9, 3000, 1 << 30}) {
      if (size < 10'000 || longest > 1) check(size, longest);
    }
  }
  check(1'000'003, 100'000);
}

TEST_P(KeyedTest, TakesRandomRunsOnOneToFourDevices) {
  Random random(11);
  for (std::uint64_t round = 0; round < 24; ++round) {
    const Context::Scope use{first_device(1 + round % 4)};
    check(random.below(2U << random.below(17)), std::size_t{2} << random.below(16), round);
  }
}

TEST_P(KeyedTest, RunsMayBeginAndEndWithADevicesPart) {
  const Context::Scope use{first_device(4)};
  const std::vector<int> values = numbers(8);
  for (unsigned heads = 0; heads < 128; ++heads) {
    const auto keys = tabulate<int>(8, [&](std::size_t i) { return std::popcount(heads >> i); });
    check(Vector<int>(keys), Vector<int>(values), {keys, values});
  }
}

TEST_P(KeyedTest, TakesEveryDistribution) {
  for (const std::size_t size : {2, 5003}) {
    const std::vector<int> key_data = random_keys(size, 700), data = numbers(size);
    const Expected expected(key_data, data);
    Vector<int> keys(key_data), values(data);
    for (const Distribution& distribution : distributions()) {
      SCOPED_TRACE(describe(distribution));
      values.distribute(distribution);
      check(keys, values, expected);
    }
  }
}

TEST_P(KeyedTest, WritesIntoItsInputs) {
  const std::vector<int> key_data = random_keys(100'003, 40), data = numbers(100'003);
  const Expected expected(key_data, data);
  Vector<int> keys(key_data), values(data);
  EXPECT_EQ(&composing.inclusive_by_key(out(keys), keys, values), &keys);
  EXPECT_TRUE(holds(keys, expected.inclusive));
  keys = Vector<int>(key_data);
  composing.exclusive_by_key(out(values), keys, values, start_value);
  EXPECT_TRUE(holds(values, expected.exclusive));
  values = Vector<int>(data);
  EXPECT_EQ(&std::get<1>(compose_from.by_key(out(keys), out(values), keys, values)), &values);
  EXPECT_TRUE(holds(keys, expected.keys));
  EXPECT_TRUE(holds(values, expected.totals));
  compose_from.by_key(out(keys), out(values), Vector<int>(), Vector<int>());
  EXPECT_TRUE(keys.empty() && values.empty());
}

TEST_F(KeyTest, TakesInFusedInputsAndALargerOneCausesNoBuild) {
  const Reduce<int(int)> compose_from{compose.source(), start_value};
  const Map<int(Index)> thousands{"int func(Index i) { return i / 1000; }"};
  const auto run = [&](std::size_t size) {
    const auto [keys, totals] =
        compose_from.by_key(thousands(indices(size)), position(indices(size), 7));
    const Expected expected(tabulate<int>(size, [](std::size_t i) { return i / 1000; }),
                            host::position(size, 7));
    EXPECT_TRUE(holds(keys, expected.keys));
    EXPECT_TRUE(holds(totals, expected.totals));
  };
  run(10);
  start_counting();
  run(500'003);
  EXPECT_EQ(new_programs(context.stats()), 0U);
  EXPECT_LT(context.stats().peak_bytes_allocated, 500'003U);
}

TEST_P(KeyedTest, ShowsItsFunctionOnlyOperandsOfOneRun) {
  const Reduce<int(int)> reduce{R"(int func(int a, int b, __global int* strays) {
    if (a != b || a < 10 || a > 12) *strays = 1;
    return b;
  })"};
  Vector<int> strays(1);
  strays.distribute(Distribution::copy(sum, 0));
  for (const std::size_t size : {1, 33, 4097, 50'001}) {
    for (const std::size_t longest : {5, 5000}) {
      std::vector<int> data = host::affine(random_keys(size, longest), 1, 10);
      const Vector<int> x(data);
      data.erase(std::unique(data.begin(), data.end()), data.end());
      EXPECT_TRUE(holds(std::get<1>(reduce.by_key(x, x, out(strays))), data));
    }
  }
  EXPECT_EQ(strays.get(0), 0);
}

struct Label {
  char letter;
  double weight;
  short pair[2];
  float3 place;
};
OSSICLE_STRUCT(Label, letter, weight, pair, place)

TEST_F(KeyTest, ComparesStructKeysMemberByMember) {
  // The padding differs everywhere. -0 equals 0, and NaN equals nothing.
  Vector<Label> keys(9);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    Label& key = keys[i];
    std::memset(static_cast<void*>(&key), static_cast<int>(i), sizeof key);
    key.letter = i < 2 ? 'a' : 'b';
    key.weight = i == 0 ? -0.0 : i < 7 ? 0.0 : NAN;
    key.pair[0] = 1;
    key.pair[1] = i < 4 ? 1 : 2;
    key.place.x = key.place.y = 1;
    key.place.z = i < 5 ? 1 : 2;
  }
  const auto [labels, counts] = sum.by_key(keys, Vector<int>(9, 1));
  EXPECT_TRUE(holds(counts, {2, 2, 1, 2, 1, 1}));
  EXPECT_TRUE(identical(labels.get(0).weight, -0.0));
  EXPECT_EQ(labels.get(2).pair[1], 2);
}

struct Bulk {
  int words[256];

  bool operator==(const Bulk&) const = default;
};
OSSICLE_STRUCT(Bulk, words)

TEST_P(KeyedTest, TakesByteKeysAndLargeValues) {
  const Reduce<Bulk(Bulk)> merge{
      "Bulk func(Bulk a, Bulk b) { a.words[255] += b.words[255]; return a; }"};
  const std::vector<int> key_data = random_keys(1001, 90);
  Vector<Bulk> values(key_data.size());
  std::vector<Bulk> expected;
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i].words[0] = values[i].words[255] = static_cast<int>(i);
    if (i == 0 || key_data[i] != key_data[i - 1]) {
      expected.push_back(values[i]);
    } else {
      expected.back().words[255] += values[i].words[255];
    }
  }
  const Vector<uchar> keys(key_data.begin(), key_data.end());
  EXPECT_TRUE(holds(std::get<1>(merge.by_key(keys, values)), expected));
}

TEST_F(KeyTest, FloatSumsDoNotStallAndRepeatTheirBits) {
  const Scan<float(float)> running{float_sum.source()};
  const std::size_t size = (std::size_t{1} << 24) + 4096;
  const Vector<uchar> same(size);
  const Vector<float> ones(size, 1.0F);
  EXPECT_NEAR(std::get<1>(float_sum.by_key(same, ones)).get(0), static_cast<float>(size), 4);
  EXPECT_NEAR(running.inclusive_by_key(same, ones).get(size - 1), static_cast<float>(size), 4);

  const std::vector<int> key_data = random_keys(100'003, 30'000);
  const Vector<uchar> keys(key_data.begin(), key_data.end());
  const Vector<float> values(fractions(keys.size()));
  const Vector<float> totals = std::get<1>(float_sum.by_key(keys, values));
  const Vector<float> scanned = running.inclusive_by_key(keys, values);
  for (int round = 0; round < 50; ++round) {
    ASSERT_TRUE(holds(std::get<1>(float_sum.by_key(keys, values)), {totals.begin(), totals.end()}));
    ASSERT_TRUE(holds(running.inclusive_by_key(keys, values), {scanned.begin(), scanned.end()}));
  }
}

TEST_P(KeyedTest, WorksInSmallGroups) {
  for (const std::size_t limit : {1, 12, 64}) {
    const Context::Scope use{same_devices({.max_work_group_size = limit})};
    for (const std::size_t size : {1, 33, 129, 257, 4097}) {
      const std::vector<int> keys = random_keys(size, size / 8 + 2), values = numbers(size);
      EXPECT_TRUE(holds(std::get<1>(compose_from.by_key(Vector<int>(keys), Vector<int>(values))),
                        Expected(keys, values).totals))
          << size << " in " << limit;
    }
  }
}

struct Unlisted {
  int number;
};

TEST_P(KeyedTest, RefusesWhatItCannotRun) {
  Vector<int> keys{1, 1, 2}, values{3, 4, 5};
  EXPECT_TRUE(throws<ArgumentError>(
      [&] { sum.by_key(out(keys), out(values), Vector<int>(4), values); }, {"4 keys", "3 values"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { sum.by_key(out(keys), out(keys), keys, values); }, {"twice"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { composing.inclusive_by_key(Vector<Unlisted>(3), values); },
                            {"Unlisted", "OSSICLE_STRUCT"}));
  const Scan<int(int)> scaled{"int func(int a, int b, int factor) { return a + b; }"};
  EXPECT_TRUE(throws<ArgumentError>([&] { scaled.exclusive_by_key(keys, values, 0, 0.5); },
                                    {"argument 4", "`factor`"}));
  std::vector<int> memory(3, 9);
  auto borrowed = Vector<int>::borrow(memory.data(), memory.size());
  EXPECT_TRUE(throws<ArgumentError>(
      [&] { compose_from.by_key(out(keys), out(borrowed), keys, values); }, {"resized"}));
  EXPECT_TRUE(holds(keys, {1, 1, 2}));
  EXPECT_TRUE(holds(values, {3, 4, 5}));
  EXPECT_TRUE(holds(borrowed, {9, 9, 9}));
}

class KeyedKernelShapes : public KeyedTest {};
INSTANTIATE_TEST_SUITE_P(, KeyedKernelShapes, testing::ValuesIn(device_setups()), setup_name);

TEST_P(KeyedKernelShapes, ReduceAndBothScans) {
  check(2, 2);
  check(301, 5);
  check(4501, 3000);
}

#pragma pack(push, 1)
struct PackedKey {
  char kind;
  int number;
};
#pragma pack(pop)
OSSICLE_STRUCT(PackedKey, kind, number)

class PackedKeys : public OnFirstSetup {};

TEST_F(PackedKeys, AreRefused) {
  const Vector<PackedKey> keys{{1, 0}, {1, 1 << 24}};
  EXPECT_TRUE(throws<ArgumentError>([&] { sum.by_key(keys, Vector<int>{1, 2}); }, {"packed"}));
}

}  // namespace
}  // namespace ossicle::test
