#include "ranks.hpp"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "command_line.hpp"

namespace samples {
namespace {

void (*own_sample)(int argc, char** argv) = nullptr;
int own_rank = 0;

void on_all_ranks([[maybe_unused]] int argc, [[maybe_unused]] char** argv) {
#ifdef SAMPLES_HAVE_MPI
  const ossicle::mpi::Context cluster{MPI_COMM_WORLD};
  const ossicle::Context::Scope use{cluster};
  own_rank = cluster.rank();
  if (own_rank > 0 && std::freopen("/dev/null", "w", stdout) == nullptr) {
    throw std::runtime_error("cannot close standard output");
  }
  own_sample(argc, argv);
#else
  throw std::runtime_error("it was started as a rank, but was built without MPI");
#endif
}

}  // namespace

bool was_launched() {
  return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr;
}

// Starting MPI takes a while, so a sample that runs alone does without.
int run_on_ranks(void (*sample)(int argc, char** argv), int argc, char** argv) {
  own_sample = sample;
  return run(was_launched() ? on_all_ranks : sample, argc, argv);
}

bool is_first_rank() { return own_rank == 0; }

}  // namespace samples
