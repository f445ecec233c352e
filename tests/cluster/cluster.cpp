#include "cluster/cluster.hpp"

namespace ossicle::test {
namespace {

Context world_context(std::string_view devices, const ContextOptions& options) {
  return mpi::Context(MPI_COMM_WORLD, devices, options, mpi::Devices::all);
}

/// With plain MPI, so that it checks `mpi::gather` too, and works outside the container's context.
std::vector<std::byte> collect(const detail::Array& array) {
  const detail::Held held = detail::held_elements(array, false);
  const int own = static_cast<int>(held.count * array.type().size);
  const int whole = static_cast<int>(array.shape().size() * array.type().size);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<int> counts(ranks);
  MPI_Allgather(&own, 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
  if (std::ranges::count(counts, whole) == ranks) return {held.elements, held.elements + own};

  std::vector<int> starts(ranks);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<std::byte> all(starts.back() + counts.back());
  MPI_Allgatherv(held.elements, own, MPI_BYTE, all.data(), counts.data(), starts.data(), MPI_BYTE,
                 MPI_COMM_WORLD);
  return all;
}

constexpr OnRanks world{world_context, collect};

/// Here the application starts and ends MPI; the samples leave that to Ossicle.
class World : public testing::Environment {
  void SetUp() override {
    if (std::getenv("OSSICLE_TEST_RANKS") == nullptr) return;
    const bool funneled = std::getenv("OSSICLE_TEST_FUNNELED") != nullptr;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, funneled ? MPI_THREAD_FUNNELED : MPI_THREAD_SERIALIZED,
                    &provided);
    on_ranks = &world;
  }
  void TearDown() override {
    if (on_ranks != nullptr) MPI_Finalize();
  }
};

[[maybe_unused]] const testing::Environment* const registered =
    testing::AddGlobalTestEnvironment(new World);

}  // namespace

OnCluster::OnCluster() {
  if (on_ranks == nullptr) throw std::logic_error("this test needs OSSICLE_TEST_RANKS=1");
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

}  // namespace ossicle::test
