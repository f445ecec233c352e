#include <cstring>

#include "skeletons/sorting.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(SortTypes);

/// Random bits, which for floats include NaNs and denormals, and the type's special values.
template <class T>
std::vector<T> any_values(std::size_t size) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> special{T(0),
                               T(-T(0)),
                               Limits::max(),
                               Limits::lowest(),
                               Limits::denorm_min(),
                               Limits::infinity(),
                               T(-Limits::infinity()),
                               Limits::quiet_NaN(),
                               T(-Limits::quiet_NaN()),
                               Limits::signaling_NaN()};
  Random random(sizeof(T));
  return tabulate<T>(size, [&](std::size_t) {
    const std::uint64_t bits = random.bits();
    T value = special[bits % special.size()];
    if (random.below(8) != 0) std::memcpy(&value, &bits, sizeof value);
    return value;
  });
}

/// Sorts in place, and compares bits.
template <class T>
testing::AssertionResult sorts_numbers(bool descending) {
  const std::vector<T> keys = any_values<T>(20'011);
  const auto before = [&](T a, T b) {
    return (descending ? b < a : a < b) || (!std::isnan(a) && std::isnan(b));
  };
  Vector<T> x(keys);
  const Sort<T> sort{{.descending = descending}};
  return holds(sort(out(x), x), in_order(keys, stable_order(keys, before)));
}

// Several devices would need the builds of the merges for each type, so most tests keep to one.

TEST_P(SortTypes, TakesTheNarrowestAndTheWidestNumbers) {
  const Context::Scope use{first_device(1)};
  EXPECT_TRUE(sorts_numbers<std::int8_t>(false));
  EXPECT_TRUE(sorts_numbers<double>(true));
}

class SortKeys : public OnFirstSetup {};

TEST_F(SortKeys, ZerosAreEqualAndNaNsGoLast) {
  for (const std::size_t count : {1, 3}) {
    const Context::Scope use{first_device(count)};
    EXPECT_TRUE(holds(Sort<float>()(Vector<float>{0.0f, 2, -0.0f, -1}), {-1, 0.0f, -0.0f, 2}));
    EXPECT_TRUE(sorts_numbers<float>(false));
  }
}

TEST_F(SortKeys, TakesOtherIntegers) {
  const Context::Scope use{first_device(1)};
  EXPECT_TRUE(sorts_numbers<std::int64_t>(true));
  const Vector<bool> flags = Sort<bool>()(Vector<bool>{true, false, true, false, false});
  EXPECT_EQ(std::vector<bool>(flags.begin(), flags.end()),
            (std::vector<bool>{false, false, false, true, true}));
}

TEST_F(SortKeys, TakesValuesOfAnOddSize) {
  struct Triple {
    int words[3];

    bool operator==(const Triple&) const = default;
  };
  const Context::Scope use{first_device(1)};
  const std::vector<ushort> keys = any_values<ushort>(70'001);
  const std::vector<int> data = numbers(keys.size());
  const auto values = tabulate<Triple>(keys.size(), [&](std::size_t i) {
    return Triple{{data[i], static_cast<int>(i), ~data[i]}};
  });
  const std::vector<int> order = stable_order(keys, std::less());
  const auto [moved, carried] = Sort<ushort>().by_key(Vector<ushort>(keys), Vector<Triple>(values));
  EXPECT_TRUE(holds(moved, in_order(keys, order)));
  EXPECT_TRUE(holds(carried, in_order(values, order)));
}

struct Record {
  int key;
  int words[255];

  bool operator==(const Record&) const = default;
};
OSSICLE_STRUCT(Record, key, words)

std::vector<Record> pages_of(const std::vector<int>& keys) {
  std::vector<Record> pages(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    pages[i].key = keys[i];
    std::iota(std::begin(pages[i].words), std::end(pages[i].words), static_cast<int>(i));
  }
  return pages;
}

TEST_P(SortTypes, TakesKeysAndValuesOf1KiB) {
  const std::vector<int> keys = sort_keys(1001, 99);
  const std::vector<int> order = stable_order(keys, std::less());
  const std::vector<Record> pages = pages_of(keys);
  const std::vector<Record> others = pages_of(numbers(keys.size()));
  const Sort<Record> by_member{"bool func(Record a, Record b) { return a.key < b.key; }"};
  const auto [moved, values] = by_member.by_key(Vector<Record>(pages), Vector<Record>(others));
  EXPECT_TRUE(holds(moved, in_order(pages, order)));
  EXPECT_TRUE(holds(values, in_order(others, order)));

  const Context::Scope use{first_device(1)};
  EXPECT_TRUE(holds(std::get<1>(Sort<int>().by_key(Vector<int>(keys), Vector<Record>(pages))),
                    in_order(pages, order)));
}

TEST_P(SortTypes, AComparatorSeesNoPaddingAndMayAnswerAtRandom) {
  const Sort<int> fickle{R"(bool func(int a, int b, volatile __global int* counts) {
    if (a < 10 || b < 10 || a >= 10 + counts[2] || b >= 10 + counts[2]) atomic_inc(counts);
    return (uint)atomic_inc(counts + 1) * 2654435761u >> 31;
  })"};
  for (const int size : {1, 2, 18, 257, 9001}) {
    Vector<int> counts{0, 0, size};
    const auto keys = tabulate<int>(size, [](std::size_t i) { return 10 + i; });
    const Vector<int> result = fickle(Vector<int>(keys), out(counts));
    EXPECT_EQ(sorted({result.begin(), result.end()}), keys);
    EXPECT_EQ(counts.get(0), 0);
  }
}

class SortLargeSizes : public OnFirstSetup {};

TEST_F(SortLargeSizes, ReachesTheLastElements) {
  constexpr std::size_t size = (std::size_t{1} << 32) + 5;
  const DeviceInfo& device = context.devices().front();
  if (device.kind != DeviceKind::gpu || device.max_allocation < size * sizeof(ushort)) {
    GTEST_SKIP() << "this needs a GPU with buffers of 8 GiB";
  }
  // With a prime period, the first `size % period` keys occur once more than the others.
  const Map<ushort(Index)> pattern{"ushort func(Index i) { return i % 65521; }"};
  const Zip<int(ushort, Index)> misplaced{R"(int func(ushort key, Index i, long size) {
    const long times = size / 65521, more = size % 65521;
    return key != (i < more * (times + 1) ? i / (times + 1) : (i - more) / times);
  })"};
  const Vector<ushort> result = Sort<ushort>()(pattern(indices(size)));
  EXPECT_EQ(sum(misplaced(result, indices(size), size)).value(), 0);
  EXPECT_EQ(result.get(size - 1), 65520);
}

}  // namespace
}  // namespace ossicle::test
