#pragma once

#include <string>
#include <utility>

#include <mpi.h>

#include <ossicle/detail/transport.hpp>

namespace ossicle::mpi {

/// MPI counts in `int`, so larger messages go in pieces.
inline constexpr std::size_t largest_piece = std::size_t{1} << 30;

/// MPI's words for an error code.
std::string reason(int status);

/// Moves bytes on a duplicate of a communicator.
class Communicator final : public detail::Transport {
 public:
  /// Collective. Starts MPI if need be.
  explicit Communicator(MPI_Comm original);
  /// Tells the others, and does not wait for them.
  ~Communicator() override;

  MPI_Comm handle() const { return handle_; }
  /// Collective. This rank's place among those on its node, and their number.
  std::pair<std::size_t, std::size_t> place_on_node() const;

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }
  Ballot vote(const Ballot& own) override;
  void all_gather(std::byte* all, std::span<const std::size_t> bounds) override;
  void all_to_all(std::span<std::uint64_t> numbers) override;
  void exchange(std::span<const Message> sends, std::span<const Message> receives) override;

 private:
  static int before_finalize(MPI_Comm self, int key, void* value, void* state);
  void leave();

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  /// A rank that has ended, plus one. No vote follows the one that showed it.
  std::uint64_t ended_ = 0;
};

}  // namespace ossicle::mpi
