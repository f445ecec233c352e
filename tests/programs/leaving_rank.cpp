// The last rank leaves with the status 3, while the others wait for it in a barrier of their own.

#include <cstdlib>

#include <ossicle/mpi.hpp>

int main() {
  const ossicle::mpi::Context world;
  if (world.rank() + 1 == world.rank_count()) std::exit(3);
  MPI_Barrier(MPI_COMM_WORLD);
}
