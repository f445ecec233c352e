#include <ossicle/mpi.hpp>

#include "cluster/communicator.hpp"

namespace ossicle::mpi {
namespace {

detail::Membership join(MPI_Comm original, Devices use) {
  const auto communicator = std::make_shared<Communicator>(original);
  const auto [place, count] = communicator->place_on_node();
  return use == Devices::all ? detail::Membership{communicator}
                             : detail::Membership{communicator, place, count};
}

}  // namespace

Context::Context(MPI_Comm communicator, std::string_view devices, const ContextOptions& options,
                 Devices use)
    : Context(devices, options, join(communicator, use)) {}

Context::Context(std::string_view devices, const ContextOptions& options,
                 const detail::Membership& ranks)
    : ossicle::Context(devices, options, ranks),
      rank_(static_cast<int>(ranks.transport->rank())),
      rank_count_(static_cast<int>(ranks.transport->size())) {}

}  // namespace ossicle::mpi
