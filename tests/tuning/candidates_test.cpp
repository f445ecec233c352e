#include <ranges>

#include <ossicle/detail/tuning.hpp>
#include <ossicle/rearrange.hpp>

#include "support/stencils.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

constexpr std::size_t size = 300'007;

class TuningCandidates : public OnEverySetup {
 protected:
  void SetUp() override {
    // Several devices add the paths that NVIDIA's single passes leave out.
    if (device_count() > 1 && device.kind == DeviceKind::cpu) GTEST_SKIP() << "the same kernels";
  }
  void TearDown() override {
    detail::use_tuning(device, before);
    OnEverySetup::TearDown();
  }

  /// Calls `check` with each value of each of a skeleton's parameters, which change together.
  void with_each_value(const std::string& skeleton, Action check) {
    std::vector<detail::TuningValues> rounds;
    for (const detail::TuningSetting& setting : detail::tuning_settings(device)) {
      if (!setting.name.starts_with(skeleton + '.')) continue;
      std::size_t round = 0;
      for (const std::size_t value : setting.candidates | std::views::reverse) {
        if (value == setting.shipped) continue;
        if (round == rounds.size()) rounds.emplace_back();
        rounds[round++][setting.name] = value;
      }
    }
    for (const detail::TuningValues& values : rounds) {
      SCOPED_TRACE(testing::PrintToString(values));
      detail::use_tuning(device, values);
      detail::take_tuning_reads();
      check();
      const std::set<std::string> read = detail::take_tuning_reads();
      for (const auto& [name, value] : values) {
        EXPECT_TRUE(read.contains(name) || belongs_to_one_path(name)) << name << " was not tried";
      }
    }
    EXPECT_FALSE(rounds.empty());
  }

  /// NVIDIA's devices and the others take different kernels here.
  bool belongs_to_one_path(const std::string& name) const {
    const bool radix = name.starts_with("sort.") && !name.starts_with("sort.merge");
    return device.treated_as == DeviceKind::gpu &&
           (radix || name.starts_with("scan.") || name.starts_with("filter.") ||
            name.starts_with("stencil.strip") || name.starts_with("stencil.portable"));
  }

  const DeviceInfo device = context.devices()[0];
  const detail::TuningValues before = detail::tuned_values(device);
  const std::vector<int> x = numbers(size);
};
INSTANTIATE_TEST_SUITE_P(, TuningCandidates, testing::ValuesIn(device_setups()), setup_name);

int plus(int a, int b) { return static_cast<int>(static_cast<unsigned>(a) + b); }

TEST_P(TuningCandidates, Map) {
  const std::vector<int> expected = host::affine(x, 3, 5);
  with_each_value("map", [&] { EXPECT_TRUE(holds(affine(Vector<int>(x), 3, 5), expected)); });
}

TEST_P(TuningCandidates, Reduce) {
  with_each_value("reduce", [&] { EXPECT_EQ(compose(Vector<int>(x)).value(), host::compose(x)); });
}

TEST_P(TuningCandidates, Scan) {
  const std::vector<int> expected = host::composing(x);
  with_each_value("scan",
                  [&] { EXPECT_TRUE(holds(composing.inclusive(Vector<int>(x)), expected)); });
}

TEST_P(TuningCandidates, Lines) {
  constexpr std::size_t rows = 33, columns = 9001;
  std::vector<int> of_rows(rows), of_columns(columns);
  for (std::size_t i = 0; i < rows * columns; ++i) {
    of_rows[i / columns] = plus(of_rows[i / columns], x[i]);
    of_columns[i % columns] = plus(of_columns[i % columns], x[i]);
  }
  const Matrix<int> m(rows, columns, x.begin(), x.begin() + rows * columns);
  with_each_value("lines", [&] {
    EXPECT_TRUE(holds(sum.rows(m), of_rows));
    EXPECT_TRUE(holds(sum.columns(m), of_columns));
  });
}

TEST_P(TuningCandidates, Keyed) {
  std::vector<int> keys{0}, totals{x[0]};
  for (std::size_t i = 1; i < size; ++i) {
    keys.push_back(keys.back() + (x[i] % (i < size / 2 ? 5 : 5000) == 0 ? 1 : 0));
    totals.resize(keys.back() + 1);
    totals.back() = plus(totals.back(), x[i]);
  }
  with_each_value("keyed", [&] {
    const auto [run_keys, run_totals] = sum.by_key(Vector<int>(keys), Vector<int>(x));
    EXPECT_TRUE(holds(run_keys, host::position(totals.size(), 1)));
    EXPECT_TRUE(holds(run_totals, totals));
  });
}

TEST_P(TuningCandidates, Filter) {
  const Filter<int> odd{"bool func(int v) { return v & 1; }"};
  std::vector<int> expected = x;
  std::erase_if(expected, [](int v) { return v % 2 == 0; });
  with_each_value("filter", [&] { EXPECT_TRUE(holds(odd(Vector<int>(x)), expected)); });
}

TEST_P(TuningCandidates, Histogram) {
  const Histogram<int> low_bits{"long func(int v) { return v & 127; }"};
  std::vector<std::uint64_t> expected(128);
  for (const int v : x) ++expected[v & 127];
  with_each_value("histogram",
                  [&] { EXPECT_TRUE(holds(low_bits(Vector<int>(x), 128), expected)); });
}

TEST_P(TuningCandidates, Sort) {
  const Sort<int> radix;
  const Sort<int> merge{"bool func(int a, int b) { return a < b; }"};
  std::vector<int> order = host::position(size, 1);
  std::ranges::stable_sort(order, {}, [&](int i) { return x[i]; });
  const auto sorted = tabulate<int>(size, [&](std::size_t i) { return x[order[i]]; });
  with_each_value("sort", [&] {
    const auto [keys, places] = radix.by_key(Vector<int>(x), Vector<int>(host::position(size, 1)));
    EXPECT_TRUE(holds(keys, sorted));
    EXPECT_TRUE(holds(places, order));
    EXPECT_TRUE(holds(merge(Vector<int>(x)), sorted));
    // Only a real GPU has other shapes for keys alone.
    if (device.kind == DeviceKind::gpu) {
      EXPECT_TRUE(holds(radix(Vector<int>(x)), sorted));
    }
  });
}

TEST_P(TuningCandidates, Transpose) {
  constexpr std::size_t rows = 531, columns = 563;
  const Matrix<int> m(rows, columns, x.begin(), x.begin() + rows * columns);
  const auto expected =
      tabulate<int>(m.size(), [&](std::size_t i) { return x[i % rows * columns + i / rows]; });
  with_each_value("transpose", [&] { EXPECT_TRUE(holds(transpose(m), expected)); });
}

TEST_P(TuningCandidates, Stencil) {
  const Box plane(2, {1, 0, 1, 1, 0, 0}, Border::mirror);
  const Box wide(2, {2, 0, 0, 1, 0, 0}, Border::wrap);
  const Box volume(3, {0, 1, 0, 0, 1, 0}, Border::clamp);
  with_each_value("stencil", [&] {
    EXPECT_TRUE(plane.calls({260, 270}));
    EXPECT_TRUE(plane.calls({261, 45}));
    EXPECT_TRUE(plane.iterates({400, 101}, 25));
    if (device.treated_as == DeviceKind::cpu) return;
    EXPECT_TRUE(wide.iterates({150, 101}, 19));
    EXPECT_TRUE(volume.calls({36, 11, 19}));
    EXPECT_TRUE(volume.calls({35, 11, 19}));
  });
}

TEST_P(TuningCandidates, AllPairs) {
  // Enough results for a GPU's large tiles.
  const std::size_t n = device.kind == DeviceKind::gpu ? 3001 : 517, d = 19, m = n + 6;
  const Zip<int(int, int)> times{"int func(int a, int b) { return (uint)a * b; }"};
  const AllPairs<int(int, int)> product{sum, times};
  const std::vector<int> a = numbers(n * d, 2), b = numbers(d * m, 3);
  const auto expected = tabulate<int>(n * m, [&, left = a.data(), right = b.data()](std::size_t i) {
    unsigned total = 0;
    for (std::size_t k = 0; k < d; ++k) {
      total += static_cast<unsigned>(left[i / m * d + k]) * right[k * m + i % m];
    }
    return total;
  });
  with_each_value("all_pairs", [&] {
    EXPECT_TRUE(holds(product(Matrix<int>(n, d, a), Matrix<int>(d, m, b)), expected));
  });
}

TEST_P(TuningCandidates, Accumulate) {
  constexpr std::size_t rows = 67, columns = 1103;
  const Accumulate<int(int, IndexPoint)> fold{
      "int func(int cell, IndexPoint p, int k) { return 31u * cell + (uint)(p.x + k * p.y); }",
      {.burst = 2}};
  const auto expected = tabulate<int>(rows * columns, [&](std::size_t i) {
    std::size_t cell = x[i];
    for (std::size_t k = 1; k <= 3; ++k) cell = 31 * cell + i % columns + k * (i / columns);
    return cell;
  });
  with_each_value("accumulate", [&] {
    Matrix<int> m(rows, columns, x.begin(), x.begin() + rows * columns);
    for (int k = 1; k <= 3; ++k) fold(out(m), k);
    EXPECT_TRUE(holds(m, expected));
  });
}

}  // namespace
}  // namespace ossicle::test
