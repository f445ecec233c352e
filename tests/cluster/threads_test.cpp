#include <thread>

#include "cluster/cluster.hpp"

namespace ossicle::test {
namespace {

class ClusterThreads : public OnCluster {};

TEST_F(ClusterThreads, AnotherThreadMakesAContextOnlyIfMpiAllowsIt) {
  const auto total = [&] {
    const Context::Scope use{same_devices({})};
    return sum(spread(numbers(101))).value();
  };
  int level = 0;
  MPI_Query_thread(&level);
  std::thread([&] {
    if (level >= MPI_THREAD_SERIALIZED) {
      EXPECT_EQ(total(), host::sum(numbers(101)));
    } else {
      EXPECT_TRUE(throws<ArgumentError>([&] { total(); }, {"MPI_THREAD_SERIALIZED"}));
    }
  }).join();
  EXPECT_EQ(total(), host::sum(numbers(101)));
}

}  // namespace
}  // namespace ossicle::test
