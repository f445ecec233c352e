// The ways in which a program steers where a container's elements are.

#include <ossicle/host_vector.hpp>
#include <ossicle/replicas.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(Residence);

const std::vector<int> values = numbers(1001);

TEST_P(Residence, UploadLeavesNothingForTheCall) {
  for (const Distribution& distribution : distributions()) {
    Vector<int> x(values);
    x.distribute(distribution);
    EXPECT_TRUE(x.is_on_host());
    EXPECT_FALSE(x.is_on_devices());
    x.upload();
    EXPECT_TRUE(x.is_on_devices());

    start_counting();
    affine(out(x), x, 3, 1);
    EXPECT_EQ(context.stats().bytes_uploaded, 0U) << describe(distribution);
    EXPECT_FALSE(x.is_on_host());
    EXPECT_TRUE(holds(x, host::affine(values, 3, 1)));
    EXPECT_TRUE(x.is_on_host());
    x[0] = 0;
    EXPECT_FALSE(x.is_on_devices());
  }
}

TEST_P(Residence, HostChangedAnnouncesAWriteThroughAnOldPointer) {
  Vector<int> x(values);
  int* kept = x.data();
  affine(out(x), x, 2, 0);
  context.finish();
  std::ranges::reverse_copy(values, kept);
  x.host_changed();
  EXPECT_TRUE(holds(affine(x, 1, 0), host::reversed(values)));
}

TEST_P(Residence, ASideWithoutACopyLosesNothing) {
  Vector<int> computed = on_devices(values);
  computed.host_changed();
  EXPECT_TRUE(holds(computed, values));

  for (const Distribution& distribution : distributions()) {
    Vector<int> x(values);
    x.distribute(distribution);
    x.devices_changed();
    EXPECT_FALSE(x.is_on_host());
    EXPECT_TRUE(holds(x, values));
  }
}

TEST_P(Residence, ShapesChangeWithoutMovingElements) {
  Vector<int> x = on_devices(values);
  start_counting();
  Matrix<int> m(7, 143, std::move(x));
  EXPECT_EQ(bytes_moved(context.stats()), 0U);
  EXPECT_EQ(m.get(2, 5), values[2 * 143 + 5]);

  Vector<int> flat(affine(m, 3, 1));
  EXPECT_TRUE(holds(flat, host::affine(values, 3, 1)));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { Matrix<int>(7, 144, std::move(flat)); }, {"1008", "1001"}));
  EXPECT_EQ(flat.size(), values.size());  // NOLINT(bugprone-use-after-move)
}

TEST_P(Residence, WholeWeightsAreExactSizes) {
  const std::size_t huge = (std::size_t{1} << 50) + 1;
  const auto weight = static_cast<double>(huge);
  EXPECT_EQ(Distribution::block({weight, 0, 1, weight}).part_sizes(2 * huge + 1, 4),
            (std::vector<std::size_t>{huge, 0, 1, huge}));
}

TEST_P(Residence, AResetDistributionShowsAnExtraWhole) {
  Vector<int> table(values);
  table.distribute(Distribution::block());
  table.reset_distribution();
  EXPECT_TRUE(holds(gather(indices(1001), table, 1000), host::reversed(values)));
}

TEST_P(Residence, AHostVectorFollowsTheContainer) {
  Vector<int> x = on_devices(values);
  HostVector<int> host;
  start_counting();
  host.link(x);
  EXPECT_EQ(context.stats().bytes_downloaded, 0U);
  EXPECT_EQ(x.read().data(), host.elements().data());
  EXPECT_EQ(host.elements(), values);

  const std::vector<int> longer = numbers(2002, 2);
  affine(out(x), Vector<int>(longer), 3, 1);
  host.link(x);
  x.read();
  EXPECT_EQ(host.elements(), host::affine(longer, 3, 1));
  x.clear();
  host.link(x);
  EXPECT_TRUE(host.elements().empty());
}

TEST_P(Residence, AResizedHostVectorBecomesTheContents) {
  Matrix<int> m(7, 143, values);
  HostVector<int> host;
  const Matrix<int> before = affine(m, 3, 1);
  host.link(m);
  const Matrix<int> after = affine(m, 5, 1);
  host.link(m);

  host.elements() = numbers(std::size_t{20} * 143, 2);
  EXPECT_TRUE(host.resized());
  host.link(m);
  EXPECT_EQ(m.rows(), 20U);
  EXPECT_TRUE(holds(affine(m, 1, 0), host.elements()));
  EXPECT_TRUE(holds(before, host::affine(values, 3, 1)));
  EXPECT_TRUE(holds(after, host::affine(values, 5, 1)));

  host.elements().pop_back();
  EXPECT_TRUE(throws<ArgumentError>([&] { host.link(m); }, {"2859", "whole rows"}));
  Slice<int, 2> rows = m.row_range(1, 2);
  EXPECT_TRUE(throws<ArgumentError>([&] { HostVector<int>().link(rows); }, {"slice"}));
}

TEST_P(Residence, ReplicasStayApartFromCallToCall) {
  const std::vector<int> start{5, 6, 7, 8};
  const Vector<int> x(values);
  Replicas bins{Vector<int>(start)};
  tally(x, out(bins.all()), 4);
  tally(x, out(bins.all()), 4);

  auto first = values.begin();
  for (std::size_t d = 0; d < device_count(); ++d) {
    const std::vector<int> part(first, first + static_cast<std::ptrdiff_t>(parts(x.size())[d]));
    EXPECT_TRUE(holds(bins.of(d), host::tally(part, host::tally(part, start))));
    first += std::ssize(part);
  }
  EXPECT_TRUE(throws<ArgumentError>([&] { bins.of(device_count()); }, {"device"}));
}

TEST_P(Residence, OutIfDecidesAtRunTime) {
  Vector<int> bins(4);
  const Vector<int> x(values);
  EXPECT_TRUE(throws<ArgumentError>([&] { tally(x, out_if(false, bins), 4); }, {"out(...)"}));
  tally(x, out_if(true, bins), 4);
  EXPECT_TRUE(holds(bins, host::tally(values, {0, 0, 0, 0})));

  start_counting();
  const Vector<int> deferred = gather(indices(4), out_if(false, bins), 3);
  EXPECT_EQ(context.stats().launches, 0U);
}

}  // namespace
}  // namespace ossicle::test
