#pragma once

#include <optional>

#include <ossicle/ossicle.hpp>

#ifdef SAMPLES_HAVE_MPI
#include <ossicle/mpi.hpp>
#endif

namespace samples {

/// Like `run`. Under `mpirun` or `srun`, the sample's context spans all ranks, and only the first
/// writes to standard output.
int run_on_ranks(void (*sample)(int argc, char** argv), int argc, char** argv);

bool is_first_rank();
/// Whether it was started by `mpirun` or `srun`.
bool was_launched();

/// All elements, for the one rank that writes files. Every rank must call it.
template <class C>
auto on_first_rank(const C& container) {
#ifdef SAMPLES_HAVE_MPI
  auto whole = ossicle::mpi::gather(container);
#else
  C whole = container;
#endif
  return is_first_rank() ? std::optional(std::move(whole)) : std::nullopt;
}

/// The first rank's elements, spread over all. Every rank must call it.
template <class C>
C from_first_rank(C whole) {
#ifdef SAMPLES_HAVE_MPI
  if (was_launched()) return ossicle::mpi::scatter(whole);
#endif
  return whole;
}

}  // namespace samples
