#include <filesystem>

#include "cluster/cluster.hpp"

namespace ossicle::test {
namespace {

using ClusterContainers = OnCluster;

TEST_F(ClusterContainers, EachRankHoldsItsBlockOfRows) {
  for (const std::size_t rows : {0, 1, 3, 10}) {
    Matrix<int> m(rows, 5, -1);
    const std::vector<std::size_t> blocks = Distribution::block().part_sizes(rows, ranks);
    const auto [first, elements] = mpi::local_part(m);
    ASSERT_EQ(elements.size(), blocks[rank] * 5);
    EXPECT_EQ(std::ranges::count(elements, -1), std::ssize(elements));
    std::iota(elements.begin(), elements.end(), static_cast<int>(first));
    EXPECT_TRUE(holds(affine(m, 3, 0), host::position(rows * 5, 3)));
  }
}

TEST_F(ClusterContainers, ALocalPartKeepsItsElementsAndStaysInStep) {
  const std::size_t size = 10UL * ranks;
  const auto orphan = mpi::local_part(position(indices(size), 2));
  Vector<int> x(size, 1);
  const auto before = mpi::local_part(std::as_const(x));
  affine(out(x), x, 3, 0);
  const auto open = mpi::local_part(x);
  affine(out(x), x, 2, 0);
  EXPECT_TRUE(holds(open.elements, std::vector<int>(10, 6)));
  x.fill(4);
  const Vector<int> twice = affine(x, 2, 0);
  open.elements[0] = 14;
  EXPECT_EQ(sum(x).value(), 50 * ranks);
  EXPECT_TRUE(holds(twice, std::vector<int>(size, 8)));
  EXPECT_TRUE(holds(before.elements, std::vector<int>(10, 1)));
  EXPECT_TRUE(holds(orphan.elements,
                    tabulate<int>(10, [&](std::size_t i) { return 2 * (orphan.first + i); })));
}

TEST_F(ClusterContainers, ASpreadResultIsNotAssignedToBorrowedMemory) {
  std::vector<int> memory{1, 2, 3};
  auto b = Vector<int>::borrow(memory);
  if (ranks > 1) {
    EXPECT_TRUE(throws<ArgumentError>([&] { b = affine(b, 2, 0); }, {"spread", "out(...)"}));
  }
  b = mpi::all_gather(affine(b, 2, 0));
  EXPECT_TRUE(holds(memory, {2, 4, 6}));
}

TEST_F(ClusterContainers, AnotherRanksElementIsAnError) {
  Vector<int> x = position(indices(std::size_t{10} * ranks), 1);
  Matrix<int> m(ranks, 4, 7);
  const std::size_t own = 10UL * rank + 3;
  EXPECT_EQ(x[own], static_cast<int>(own));
  x[own] = -1;
  x.set(own + 1, -2);
  m(rank, 3) = 1;
  EXPECT_EQ(x.get(own), -1);
  EXPECT_EQ(sum(x).value(), host::sum(host::position(x.size(), 1)) - 10 * ranks * ranks);
  EXPECT_EQ(sum(m).value(), 22 * ranks);
  if (ranks == 1) return;

  const std::size_t other = (own + 10) % x.size();
  const std::string element = "element " + std::to_string(other) + " belongs to another rank";
  EXPECT_TRUE(throws<ArgumentError>([&] { x.get(other); }, {element}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.set(other, 0); }, {element}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x[other] = 0; }, {element}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.slice(other, 1)[0] = 0; }, {element}));
  EXPECT_TRUE(throws<ArgumentError>([&] { m((rank + 1) % ranks, 0) = 0; }, {"another rank"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.read(); }, {"spread", "mpi::gather"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.push_back(1); }, {"spread"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.resize(3); }, {"spread"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { m.resize(9, 9); }, {"spread"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { Vector<int>(x.slice(0, 2)); }, {"spread"}));
  const Context::Scope alone{Context(context.devices()[0].selector)};
  EXPECT_TRUE(throws<ArgumentError>([&] { sum(x); }, {"another context"}));
}

TEST_F(ClusterContainers, CopyFillAssignAndChangeShape) {
  const std::vector<int> data = numbers(35);
  Vector<int> x = spread(data);
  const Vector<int> copy = x;
  const Vector<int> later = affine(x, 2, 0);
  x.fill(4);
  x.slice(3, 30).fill(5);
  EXPECT_TRUE(holds(x, tabulate<int>(35, [](std::size_t i) { return i >= 3 && i < 33 ? 5 : 4; })));
  EXPECT_TRUE(holds(later, host::affine(data, 2, 0)));
  x.assign(8, 1);
  EXPECT_EQ(mpi::local_part(x).elements.size(), Distribution::block().part_sizes(8, ranks)[rank]);
  x.assign({1, 2, 3});
  EXPECT_EQ(x[2], 3);
  const Matrix<int> rows(5, 7, Vector<int>(copy));
  EXPECT_TRUE(holds(subtract(rows, Matrix<int>(5, 7, 1)), host::affine(data, 1, -1)));
}

TEST_F(ClusterContainers, GatherAndScatterWithAnyRoot) {
  for (const std::size_t size : {0, 1, 1001}) {
    const std::vector<int> data = numbers(size);
    const int root = ranks - 1;
    const Vector<int> x = mpi::scatter(rank == root ? Vector<int>(data) : Vector<int>(), root);
    EXPECT_TRUE(holds(x, data));
    const Vector<int> at_root = mpi::gather(affine(x, 1, 1), root);
    EXPECT_TRUE(
        std::ranges::equal(at_root, rank == root ? host::affine(data, 1, 1) : std::vector<int>()));
    EXPECT_TRUE(std::ranges::equal(mpi::all_gather(x).read(), data));
  }
  EXPECT_TRUE(throws<ArgumentError>([&] { mpi::gather(Vector<int>(3), -1); }, {"the root is -1"}));
}

TEST_F(ClusterContainers, RawFilesHoldTheElementsInOrder) {
  const SharedFolder folder;
  const std::string path = folder.path("grid of é_12:30.raw");
  for (const std::size_t rows : {1001, 2, 0}) {
    const std::vector<int> data = numbers(rows * 3);
    const std::string bytes(reinterpret_cast<const char*>(data.data()), data.size() * sizeof(int));
    mpi::write_raw(path, spread(rows, 3, data));
    EXPECT_TRUE(read_file(path) == bytes);
    Matrix<int> m(rows, 3, unfilled);
    mpi::read_raw(path, m);
    EXPECT_TRUE(holds(m, data));
    mpi::write_raw(path, Vector<int>(data));
    EXPECT_TRUE(read_file(path) == bytes);
  }
  mpi::write_raw(path, position(indices(10), 1));
  Vector<int> x(8, 5);
  EXPECT_TRUE(
      throws<ArgumentError>([&] { mpi::read_raw(path, x); }, {path, "40 bytes", "needs 32"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { mpi::read_raw(rank == 0 ? path + "x" : path, x, 8); },
                                    {"No such file"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { mpi::write_raw(folder.path("no/such"), x); }, {"no/such"}));
  EXPECT_TRUE(holds(x, std::vector(8, 5)));
  mpi::read_raw(path, x, 8);
  EXPECT_TRUE(holds(x, {2, 3, 4, 5, 6, 7, 8, 9}));
  EXPECT_EQ(files_in(folder.path()).size(), 1U);
}

TEST_F(ClusterContainers, TheRanksOfANodeShareOutItsDevices) {
  const std::string one = context.devices()[0].selector;
  std::string twelve = one;
  for (int k = 1; k < 12; ++k) twelve += ',' + one;
  EXPECT_EQ(mpi::Context(MPI_COMM_WORLD, twelve).device_count(), 12U / ranks);
  EXPECT_EQ(mpi::Context(MPI_COMM_WORLD, one).device_count(), 1U);
}

TEST_F(ClusterContainers, AnyCommunicatorWillDo) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  const mpi::Context cluster(half, context.devices()[0].selector);
  MPI_Comm_free(&half);
  const Context::Scope use{cluster};
  EXPECT_EQ(cluster.rank_count(), (ranks + 1 - rank % 2) / 2);
  EXPECT_EQ(cluster.rank(), (ranks - 1 - rank) / 2);
  const std::vector<int> data = numbers(100 + rank % 2);
  EXPECT_EQ(compose(spread(data)).value(), host::compose(data));
  EXPECT_TRUE(throws<ArgumentError>([] { mpi::Context{MPI_COMM_NULL}; }, {"null"}));
}

using ClusterLargeMessages = OnCluster;

TEST_F(ClusterLargeMessages, AMessageMayExceedTwoGibibytes) {
  const std::size_t size = ((std::size_t{1} << 29) + 1001) * ranks;
  const Vector<int> x = position(indices(size), 3);
  const Vector<int> whole = mpi::gather(x);
  EXPECT_EQ(context.stats().bytes_between_ranks, rank == 0 ? 0 : size / ranks * sizeof(int));
  std::size_t wrong = 0;
  const int* elements = whole.data();
  for (std::size_t i = 0, count = whole.size(); i < count; ++i)
    wrong += elements[i] != static_cast<int>(3 * i) ? 1 : 0;
  EXPECT_EQ(whole.size(), rank == 0 ? size : 0);
  EXPECT_EQ(wrong, 0U);
}

}  // namespace
}  // namespace ossicle::test
