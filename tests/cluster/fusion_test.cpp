// Ranks fuse whatever does not have to communicate later.

#include "cluster/cluster.hpp"
#include "fusion/models.hpp"

namespace ossicle::test {
namespace {

class ClusterFusion : public OnCluster {
 protected:
  static constexpr std::size_t rows = 403, columns = 300;

  std::uint64_t launches_of(const std::function<void()>& step) const {
    context.finish();
    start_counting();
    step();
    return context.stats().launches;
  }

  const Anchors& with = anchors();
  const std::vector<int> elements = numbers(rows * columns);
  const Vector<int> x = spread(elements);
  const Matrix<int> m = spread(rows, columns, elements);
};

TEST_F(ClusterFusion, MapsLeaveThroughTheKernelBeforeThem) {
  const auto expect_free_map = [&](const auto& anchor, const std::vector<int>& expected) {
    const auto alone = launches_of([&] { EXPECT_TRUE(holds(anchor(), expected)); });
    const auto mapped = launches_of(
        [&] { EXPECT_TRUE(holds(affine(anchor(), 3, 1), host::affine(expected, 3, 1))); });
    EXPECT_EQ(mapped, alone);
  };
  const std::vector<int> few = numbers(columns * 20);
  const Matrix<int> narrow(columns, 20, few);
  expect_free_map([&] { return composing.inclusive(x); }, host::composing(elements));
  expect_free_map([&] { return with.cross(m); }, host::cross(elements, columns));
  expect_free_map([&] { return compose.rows(m); }, host::composed_rows(elements, columns));
  expect_free_map([&] { return with.differences(m, narrow); },
                  host::differences(elements, few, columns));
}

TEST_F(ClusterFusion, AReduceTakesResultsThatAreNeverStored) {
  const std::vector<int> running = host::composing(elements);
  EXPECT_EQ(sum(x).value() - sum(m).value(), 0);
  start_counting();
  const std::uint64_t before = context.stats().bytes_allocated;
  EXPECT_EQ(compose(subtract(composing.inclusive(x), x)).value(),
            host::compose(host::subtract(running, elements)));
  EXPECT_EQ(sum(with.cross(m)).value(), host::sum(host::cross(elements, columns)));
  EXPECT_LT(context.stats().peak_bytes_allocated - before, x.size() * sizeof(int) / ranks / 2);
}

TEST_F(ClusterFusion, OneRankAloneReadsWhatIsDeferred) {
  const Scalar<int> total = sum(x);
  const Scalar<int> scaled = total / 1024 - 3;
  const Vector<int> y = affine(composing.inclusive(x), scaled, 1);
  const Matrix<int> z = affine(with.cross(m), 3, 1);
  const int factor = host::sum(elements) / 1024 - 3;
  const std::vector<int> expected = host::affine(host::composing(elements), factor, 1);
  const std::vector<int> crossed = host::affine(host::cross(elements, columns), 3, 1);
  if (rank == ranks - 1) {
    EXPECT_EQ(scaled.value(), factor);
    EXPECT_EQ(y.get(y.size() - 1), expected.back());
    EXPECT_EQ(z.get(rows - 1, columns - 1), crossed.back());
  }
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_TRUE(holds(y, expected));
  EXPECT_TRUE(holds(z, crossed));
}

}  // namespace
}  // namespace ossicle::test
