#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <ossicle/detail/export.hpp>

namespace ossicle::detail {

/// How bytes travel between the processes of a cluster. Every rank makes the same calls in the same
/// order, and sizes have no limit. Only `vote` may meet a rank that has failed or ended, so each
/// step begins with one.
class OSSICLE_API Transport {
 public:
  using Ballot = std::array<std::uint64_t, 6>;

  struct Message {
    std::size_t rank;
    std::span<std::byte> bytes;
  };

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual std::size_t rank() const = 0;
  virtual std::size_t size() const = 0;

  /// The largest of each word among all ranks. Throws DeviceError if one of them has ended.
  virtual Ballot vote(const Ballot& own) = 0;

  /// Rank r provides the bytes of `all` from `bounds[r]` to `bounds[r + 1]`, and gets the others.
  virtual void all_gather(std::byte* all, std::span<const std::size_t> bounds) = 0;

  /// Sends number r to rank r, and replaces it by the one that rank r sends.
  virtual void all_to_all(std::span<std::uint64_t> numbers) = 0;

  /// Messages between two ranks are matched in order.
  virtual void exchange(std::span<const Message> sends, std::span<const Message> receives) = 0;
};

/// A context's place in a cluster.
struct Membership {
  /// Null for one process.
  std::shared_ptr<Transport> transport = nullptr;
  /// It is this one of so many that share out the listed devices.
  std::size_t sharer = 0;
  std::size_t sharers = 1;
};

}  // namespace ossicle::detail
