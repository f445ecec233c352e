// A user's program on a cluster of one rank.

#include <cstdio>

#include <ossicle/mpi.hpp>

int main() {
  const ossicle::mpi::Context cluster{MPI_COMM_WORLD};
  const ossicle::Context::Scope use{cluster};
  const ossicle::Reduce<int(int)> sum{"int func(int a, int b) { return a + b; }"};
  std::printf("%d\n", sum(ossicle::Vector<int>{3, 4}).value());
}
