// What SkelCL's containers hold after calls and host access, and what moves for it.

#include <SkelCL/Map.h>
#include <SkelCL/MapOverlap.h>

#include "skelcl/fixtures.hpp"

namespace {

using namespace skelcl;
using namespace ossicle::test;
using ossicle::ArgumentError;
using Ints = std::vector<int>;

constexpr const char* count_source =
    "void func(int v, __global int* bins, uint size) { atomic_inc(bins + (uint)v % size); }";

const Ints numbers_on_host = numbers(101);

SKELCL_SUITE(SkelclCoherence, device_setups());

TEST_P(SkelclCoherence, HostWritesAreTrackedAndResultsStayOnTheDevices) {
  const Map<int(int)> scale(scale_source, "scale");
  Vector<int> v(50, 1);
  const Vector<int> first = scale(v, 2, 0);
  EXPECT_TRUE(v.devicesAreUpToDate() && first.devicesAreUpToDate() && !first.hostIsUpToDate());
  v[49] = 5;
  start_counting();
  for (int step = 0; step < 3; ++step) scale(out(v), v, 1, 1);
  EXPECT_LE(bytes_moved(context.stats()), 50 * sizeof(int));
  EXPECT_EQ((Ints{first[49], v[0], v[49]}), (Ints{2, 4, 8}));

  Vector<int> larger(60, 3);
  start_counting();
  scale(out(larger), v, 1, 1);
  EXPECT_EQ(context.stats().bytes_downloaded, 0U);
  EXPECT_EQ((Ints{larger[0], larger[49], larger[50]}), (Ints{5, 9, 3}));
}

TEST_P(SkelclCoherence, AKeptIteratorNeverChangesAnEarlierResult) {
  const Map<int(int)> scale(scale_source, "scale");
  const Map<int(int)> look_up("int func(int k, __global const int* table) { return table[k]; }");
  const Ints many = numbers(300'007);
  const Vector<int> place(1, 300'006);
  Vector<int> table = skelcl_vector(many);
  const auto entries = table.begin();
  Vector<int> v = skelcl_vector(many);
  const auto kept = v.begin();
  Vector<int> stored;
  scale(out(stored), v, 3, 0);
  const Vector<int> pending = scale(v, 2, 0);
  const Vector<int> found = look_up(place, table);
  entries[300'006] = 100;
  std::fill_n(kept, many.size(), 100);
  EXPECT_EQ(contents(stored), host::affine(many, 3, 0));
  EXPECT_EQ(contents(found), Ints(1, many.back()));

  v.dataOnHostModified();
  const Vector<int> later = scale(v, 2, 0);
  kept[0] = 7;
  EXPECT_EQ(contents(pending), host::affine(many, 2, 0));
  EXPECT_EQ(contents(later), Ints(many.size(), 200));
  EXPECT_EQ(v[0], 7);
}

TEST_P(SkelclCoherence, ACallThatRunsAtOnceHasReadWhatAnIteratorPointsTo) {
  const Map<int(int)> scale(scale_source, "scale");
  const Ints many = numbers(300'007);
  Vector<int> v = skelcl_vector(many);
  const auto kept = v.begin();
  Vector<int> stored;
  scale(out(stored), v, 3, 0);
  std::fill_n(kept, many.size(), 100);
  EXPECT_EQ(contents(stored), host::affine(many, 3, 0));
}

TEST_P(SkelclCoherence, AKeptIteratorDoesNotReachAHalo) {
  const Map<int(int)> scale(scale_source, "scale");
  const MapOverlap<int(int)> below("int func(input_matrix_t m) { return getData(m, 0, 1); }", 1);
  Matrix<int> m(Ints{1, 2, 3, 4, 5, 6}, 1);
  const auto kept = m.begin();
  const Matrix<int> twice = scale(m, 2, 0);
  std::fill_n(kept, 6, 100);
  EXPECT_EQ(contents(below(twice)), (Ints{4, 6, 8, 10, 12, 12}));
}

TEST_P(SkelclCoherence, AContainerThatTheHostFilledIsCopiedOnceAndStillFuses) {
  const Map<int(int)> scale(scale_source, "scale");
  Vector<int> v(numbers_on_host.size());
  std::ranges::copy(numbers_on_host, v.begin());
  start_counting();
  const Vector<int> first = scale(scale(v, 2, 0), 1, 1);
  const Vector<int> second = scale(v, 3, 0);
  EXPECT_EQ(context.stats().launches, 0U);
  EXPECT_EQ(context.stats().bytes_uploaded, numbers_on_host.size() * sizeof(int));
  EXPECT_EQ(contents(first), host::affine(numbers_on_host, 2, 1));
  EXPECT_EQ(contents(second), host::affine(numbers_on_host, 3, 0));

  const Vector<int> untouched = skelcl_vector(numbers_on_host);
  start_counting();
  const Vector<int> third = scale(untouched, 2, 0);
  EXPECT_EQ(context.stats().bytes_uploaded, 0U);
}

TEST_P(SkelclCoherence, ACopyKeepsItsCombineAndEachDevicesCounts) {
  const Map<int(int)> scale(scale_source, "scale");
  const Map<void(int)> count("void func(int v, __global uint* bins) { atomic_inc(bins + v); }");
  struct Votes : Vector<int> {
    Votes() : Vector<int>(6, 1) {}
  };
  const Votes votes;
  Vector<int> bins(2, 9);
  distribution::setCopy(bins, std::plus<int>());
  scale(out(bins), bins, 0, 0);
  count(votes, out(bins));
  distribution::setCopy(bins, std::plus<int>());
  count(votes, out(bins));
  EXPECT_EQ(contents(bins), (Ints{0, 12}));

  Vector<float> wrong(2);
  EXPECT_TRUE(throws<ArgumentError>([&] { count(votes, out(wrong)); }, {"`bins`", "float"}));
}

TEST_P(SkelclCoherence, AnIncludedFileMayUseMatrices) {
  const TemporaryFolder folder;
  const std::string file =
      folder.write("corner.cl", "int func(int v, int_matrix_t m) { return v + get(m, 1, 0); }");
  const Map<int(int)> corner("#include \"" + file + "\"\n");
  Matrix<int> m({1, 2, 3, 4}, {2, 2});
  EXPECT_EQ(contents(corner(Vector<int>(2, 10), m)), Ints(2, 13));
}

TEST_P(SkelclCoherence, TheHostBufferOutlastsCalls) {
  const Map<int(int)> scale(scale_source, "scale");
  Vector<int> v;
  Ints& buffer = v.hostBuffer();
  buffer = numbers_on_host;
  const Vector<int> first = scale(v, 2, 0);
  buffer[0] = 7;
  v.dataOnHostModified();
  const Vector<int> second = scale(v, 2, 0);
  buffer.assign(5000, 1);
  EXPECT_EQ(contents(first), host::affine(numbers_on_host, 2, 0));
  EXPECT_EQ(second[0], 14);

  scale(out(v), v, 2, 1);
  v = scale(v, 2, 1);
  v.copyDataToHost();
  EXPECT_EQ(buffer, Ints(5000, 7));
  EXPECT_EQ(&v[0], buffer.data());
}

TEST_P(SkelclCoherence, ContainersMoveBetweenTheInterfacesOnTheDevices) {
  const Map<int(int)> scale(scale_source, "scale");
  Vector<int> v = on_devices(numbers_on_host);
  start_counting();
  scale(out(v), v, 2, 0);
  affine(ossicle::out(v.native()), v.native(), 1, 5);
  // The two interfaces split a remainder differently, and a CPU's side of that is the host.
  EXPECT_LE(bytes_moved(context.stats()), 2 * device_count() * device_count() * sizeof(int));
  EXPECT_EQ(contents(v), host::affine(numbers_on_host, 2, 5));
}

TEST_P(SkelclCoherence, AnExtraWithNoDistributionLosesNoWrite) {
  const Map<void(int)> count(count_source);
  const Vector<int> v = skelcl_vector(numbers_on_host);
  Vector<int> bins(4, 1);
  count(v, bins, 4);
  bins.dataOnDeviceModified();
  count(v, out(bins), 4);
  EXPECT_EQ(contents(bins), host::tally(numbers_on_host, host::tally(numbers_on_host, Ints(4, 1))));
}

int weighted(const int& own, const int& total) { return own + 3 * total; }

TEST_P(SkelclCoherence, CopiesStayApartAndCombineInSkelclsOrder) {
  const Map<void(int)> count(count_source);
  const Vector<int> v = skelcl_vector(numbers_on_host);
  std::vector<Ints> copies(device_count(), Ints(4, 1));
  const auto step = [&](Vector<int>& bins) {
    count(v, out(bins), 4);
    for (std::size_t i = 0; i < numbers_on_host.size(); ++i) {
      ++copies[owner(i, numbers_on_host.size())][static_cast<unsigned>(numbers_on_host[i]) % 4];
    }
  };
  const auto combined = [&] {
    return tabulate<int>(4, [&](std::size_t k) {
      int total = copies.back()[k];
      for (std::size_t d = 0; d + 1 < copies.size(); ++d) total = weighted(copies[d][k], total);
      return total;
    });
  };

  Vector<int> bins(4, 1);
  distribution::setCopy(bins, weighted);
  step(bins);
  step(bins);
  EXPECT_EQ(bins[2], combined()[2]);
  step(bins);
  EXPECT_EQ(contents(bins), combined());

  std::fill(bins.begin(), bins.end(), 2);
  copies.assign(device_count(), Ints(4, 2));
  step(bins);
  distribution::setBlock(bins);
  EXPECT_EQ(contents(bins), combined());

  copies.assign(device_count(), contents(bins));
  distribution::setCopy(bins);
  step(bins);
  EXPECT_EQ(contents(bins), copies[0]);

  distribution::setSingle(bins);
  distribution::setCopy(bins, std::plus<int>());
  bins.copyDataToDevices();
  bins.dataOnDeviceModified();
  EXPECT_EQ(contents(bins), host::affine(copies[0], static_cast<int>(device_count()), 0));
}

}  // namespace
