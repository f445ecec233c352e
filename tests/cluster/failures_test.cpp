#include "cluster/cluster.hpp"
#include "support/stencils.hpp"

namespace ossicle::test {
namespace {

class ClusterFailures : public OnCluster {
 protected:
  void SetUp() override {
    if (ranks == 1) GTEST_SKIP() << "it needs several ranks";
  }

  bool is_last() const { return rank == ranks - 1; }

  /// The same devices, but the last rank has so many bytes.
  Context last_has(std::size_t bytes) const {
    return same_devices({.max_memory = is_last() ? bytes : 0});
  }

  void expect_to_work_again() const {
    EXPECT_EQ(compose(spread(numbers(101))).value(), host::compose(numbers(101)));
  }
};

TEST_F(ClusterFailures, NoMemoryOnOneRankIsThrownOnAll) {
  std::optional<Context::Scope> use(std::in_place, last_has(3));
  const std::size_t size = 1'000'000;
  const Vector<int> x(std::vector(size, 1));
  const std::string where = is_last() ? "" : "on rank " + std::to_string(ranks - 1);
  EXPECT_TRUE(throws<OutOfMemory>([&] { sum(x); }, {where, "more memory"}));
  EXPECT_TRUE(throws<OutOfMemory>([&] { composing.inclusive(x); }));
  EXPECT_TRUE(throws<OutOfMemory>([&] { unique(x); }));
  EXPECT_TRUE(throws<OutOfMemory>([&] { Sort<int>()(x); }));
  EXPECT_TRUE(holds(x, std::vector(size, 1)));

  // A call that does not communicate lets the program go on in step.
  Vector<int> y;
  affine(out(y), x, 2, 0);
  EXPECT_TRUE(throws<OutOfMemory>([&] { sum(Vector<int>(5)); }, {where}));
  EXPECT_TRUE(throws<OutOfMemory>([&] { mpi::gather(y); }));
  const Vector<int> deferred = affine(x, 2, 0);
  EXPECT_TRUE(throws<OutOfMemory>([&] { Context::current().finish(); }, {where}));
  use.reset();
  expect_to_work_again();
}

TEST_F(ClusterFailures, NeighboursOutliveARankThatFailsBetweenSteps) {
  // The last rank has room for a row, but not for those around it.
  const Context::Scope use{last_has(1000)};
  const Box box(2, {1, 1, 1, 1}, Border::clamp);
  Matrix<int> grid(150 * device_count() * ranks, 100, 1);
  EXPECT_TRUE(throws<OutOfMemory>([&] { box.stencil().iterate(grid, 40); }));
  EXPECT_TRUE(throws<Error>([&] { mpi::gather(grid); }, {"lost"}));
  expect_to_work_again();

  const SharedFolder folder;
  const std::vector<int> saved = numbers(grid.size());
  mpi::write_raw(folder.path("saved"), Vector<int>(saved));
  mpi::read_raw(folder.path("saved"), grid);
  EXPECT_TRUE(holds(grid, saved));
}

TEST_F(ClusterFailures, ARankWithLittleMemoryStreamsWhileTheOthersDoNot) {
  const Context::Scope use{last_has(200'000)};
  const std::vector<int> data = numbers(300'001);
  const Vector<int> x = spread(data);
  std::vector<int> sorted = data;
  std::ranges::sort(sorted);
  EXPECT_EQ(compose(x).value(), host::compose(data));
  EXPECT_TRUE(
      holds(affine(composing.inclusive(x), 2, 1), host::affine(host::composing(data), 2, 1)));
  const Vector<int> in_order = Sort<int>()(x);
  EXPECT_TRUE(holds(in_order, sorted));
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  EXPECT_TRUE(holds(unique(in_order), sorted));
  EXPECT_TRUE(Box(2, {1, 1, 1, 1}, Border::clamp).iterates({100, 3001}, 7));
}

TEST_F(ClusterFailures, AFailedBuildOnOneRankIsThrownOnAll) {
  const Map<int(int)> broken{
      Source("int func(int v) { return v; }").options(is_last() ? "--no-such-option" : "")};
  Vector<int> x(100, 1);
  broken(out(x), x);
  EXPECT_TRUE(throws<DeviceError>([&] { context.finish(); }, {"cannot build"}));

  // A rank that meets it while reading throws at once, and the others hear of it too.
  Vector<int> deferred = broken(Vector<int>(100));
  if (is_last()) {
    EXPECT_TRUE(throws<DeviceError>([&] { mpi::local_part(deferred); }));
  }
  deferred = {};
  EXPECT_TRUE(throws<DeviceError>([&] { sum(Vector<int>(5)); }, {"on rank", "cannot build"}));

  const Reduce<double(double)> wide{"double func(double a, double b) { return a + b; }"};
  const Context::Scope use{same_devices({.hidden_extensions = {is_last() ? "cl_khr_fp64" : ""}})};
  EXPECT_TRUE(throws<DeviceError>([&] { wide(Vector<double>(100)); }, {"cl_khr_fp64"}));
  expect_to_work_again();
}

TEST_F(ClusterFailures, ABadIndexOnOneRankIsThrownOnAll) {
  const Map<int(Index)> read{"int func(Index i, int_vector_t t) {\nreturn get(t, i); }"};
  const Vector<int> table(99, 1);
  const Words words{":2:", "index 99", "99 elements"};
  EXPECT_TRUE(throws<IndexError>([&] { sum(read(indices(100), table)).value(); }, words));
  EXPECT_TRUE(throws<IndexError>([&] { mpi::all_gather(read(indices(100), table)); }, words));
  const Vector<int> unread = read(indices(100), table);
  EXPECT_TRUE(throws<IndexError>([&] { context.finish(); }, words));
  EXPECT_EQ(sum(read(indices(99), table)).value(), 99);

  const Stencil<int(int)> follow{
      "int func(int_window w, int_vector_t t) { return get(t, at(w, 1) - 1); }"};
  Vector<int> cells(tabulate<int>(4000, [](std::size_t i) { return i == 2000 ? 500 : 1; }));
  EXPECT_TRUE(throws<IndexError>([&] {
    follow.iterate(cells, 50, table);
    context.finish();
  }));
  EXPECT_NO_THROW(context.finish());
}

TEST_F(ClusterFailures, SizesThatDisagreeAreNoticed) {
  Vector<int> x(is_last() ? 101 : 100, 1);
  EXPECT_TRUE(throws<ArgumentError>([&] { sum(x); }, {"the ranks disagree"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { composing.inclusive(out(x), x); }, {"the ranks disagree"}));
  EXPECT_EQ(mpi::local_part(x).elements.back(), 1);
  const Vector<int> y = affine(x, 1, 1);
  EXPECT_TRUE(throws<ArgumentError>([&] { context.finish(); }, {"the ranks disagree"}));
  const Vector<int> z(100);
  EXPECT_TRUE(
      throws<ArgumentError>([&] { is_last() ? sum(z) : compose(z); }, {"the ranks disagree"}));
  expect_to_work_again();
}

TEST_F(ClusterFailures, AMistakeOnOneRankReachesTheOthersAndOneOnAllIsThrownOnce) {
  const Vector<int> x(100), y(is_last() ? 101 : 100), z(102);
  EXPECT_TRUE(throws<ArgumentError>([&] { subtract(x, z); }, {"differ in size"}));
  expect_to_work_again();
  if (is_last()) {
    EXPECT_TRUE(throws<ArgumentError>([&] { subtract(x, y); }));
  } else {
    subtract(x, y);
  }
  EXPECT_TRUE(throws<ArgumentError>([&] { context.finish(); }, {"on rank", "differ in size"}));
  expect_to_work_again();
}

TEST_F(ClusterFailures, RanksThatAreOutOfStepNeverPairOtherCalls) {
  const Context::Scope use{same_devices()};
  const Vector<int> x(100, 1);
  if (is_last()) affine(x, 1, 1);
  for (int k = 0; k < 2; ++k) EXPECT_TRUE(throws<ArgumentError>([&] { sum(x); }, {"out of step"}));
}

TEST_F(ClusterFailures, NobodyWaitsForARankThatHasLeft) {
  const Context::Scope use{same_devices()};
  for (int k = 0; k < 2 && !is_last(); ++k) {
    EXPECT_TRUE(throws<DeviceError>([&] { sum(Vector<int>(100)); }, {"has left the context"}));
  }
}

TEST_F(ClusterFailures, ARankWithoutADeviceFailsTheContextOnAll) {
  const std::string devices = is_last() ? "99:99" : context.devices()[0].selector;
  EXPECT_TRUE(throws<DeviceError>([&] { mpi::Context(MPI_COMM_WORLD, devices); }));
}

TEST_F(ClusterFailures, FunctionsOperationsAndStepsThatDisagreeAreNoticed) {
  const auto disagree = [](Action action) {
    return throws<ArgumentError>(action, {"the ranks disagree"});
  };
  const Reduce<int(int)> either{is_last() ? "int func(int a, int b) { return a | b; }"
                                          : "int func(int a, int b) { return a & b; }"};
  EXPECT_TRUE(disagree([&] { either(Vector<int>(100)); }));
  Matrix<int> grid(40, 40, 1);
  EXPECT_TRUE(disagree([&] { is_last() ? sum.rows(grid) : sum.columns(grid); }));
  const Box box(2, {1, 1, 1, 1}, Border::clamp);
  for (const int steps : {0, 50}) {
    EXPECT_TRUE(disagree([&] { box.stencil().iterate(grid, is_last() ? steps : 3); }));
  }
  expect_to_work_again();
}

TEST_F(ClusterFailures, AMistakeOnAllDoesNotHideOneOnASingleRank) {
  const Vector<int> x(100), z(102);
  for (const bool first : {true, false}) {
    if (first) {
      EXPECT_TRUE(throws<ArgumentError>([&] { subtract(x, z); }));
    }
    if (is_last()) {
      EXPECT_TRUE(throws<ArgumentError>([&] { subtract(x, Vector<int>(77)); }));
    } else {
      subtract(x, x);
    }
    if (!first) {
      EXPECT_TRUE(throws<ArgumentError>([&] { subtract(x, z); }));
    }
    EXPECT_TRUE(throws<ArgumentError>([&] { context.finish(); }, {"on rank", "77"}));
    expect_to_work_again();
  }
}

TEST_F(ClusterFailures, ARankThatThrowsBeforeAMapCommunicatesStaysInStep) {
  const Map<int(Index)> pick{"int func(Index i, global const int* all, char k) { return all[k]; }"};
  const Vector<int> all = spread(numbers(100));
  EXPECT_TRUE(throws<ArgumentError>([&] { pick(indices(10), all, is_last() ? 300 : 3); }, {"300"}));
  const Vector<int> picked = affine(all, 1, 0);
  expect_to_work_again();
  EXPECT_TRUE(holds(picked, numbers(100)));
}

}  // namespace
}  // namespace ossicle::test
