#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include <ossicle/context.hpp>
#include <ossicle/detail/transport.hpp>

#include "support/range.hpp"

namespace ossicle::runtime {

/// Whether a call communicates whatever its arguments are.
enum class Talks : std::uint8_t { if_needed, always };

/// The processes of a context, kept in step. All of it needs the Lock.
///
/// Ranks meet in `agree` before they move any data, and at the end of a call that did. A rank that
/// fails goes to the next meeting, and all throw from there. So nobody waits for a rank that has
/// taken another way.
class Ranks {
 public:
  /// Collective. `hardware` is equal on ranks that compute the same bits.
  Ranks(std::shared_ptr<detail::Transport> transport, std::shared_ptr<Stats> stats,
        std::string_view hardware);

  std::size_t rank() const { return transport_->rank(); }
  std::size_t size() const { return transport_->size(); }
  /// Tells it from the others of this process.
  std::uint64_t id() const { return id_; }
  bool alike() const { return alike_; }

  /// This rank's share of `count` things. Shares differ by at most one, with the larger first.
  Range block(std::size_t count) const;

  /// Runs one call of the program. If it communicates, a failure on any rank is thrown on all.
  void run(Talks talks, const std::function<void()>& call);
  /// The running call will communicate after all.
  void will_talk();
  bool is_talking() const { return depth_ > 0 && state_ != State::local; }

  /// Adds to the description of what this rank has done, which the next meeting compares.
  void note(std::uint64_t word);
  void note(std::string_view word);
  /// Keeps the exception that is being handled for the next meeting.
  void postpone_failure();
  /// The same for one that this rank throws now.
  void remember_failure();

  /// Throws on every rank or on none.
  void agree();
  /// The running call's last meeting, if it needs one. What follows must not communicate.
  void conclude();

  // The steps that may follow `agree`; see Transport.
  void all_gather(std::byte* all, std::span<const std::size_t> bounds);
  void exchange(std::span<const detail::Transport::Message> sends,
                std::span<const detail::Transport::Message> receives);
  /// Every rank's numbers, by rank. Each gives as many.
  std::vector<std::uint64_t> all_numbers(std::span<const std::uint64_t> own);
  /// Sends list r to rank r, and returns the lists that the ranks send.
  std::vector<std::vector<Range>> all_to_all(std::vector<std::vector<Range>> lists);

 private:
  enum class State : std::uint8_t { local, talking, over };

  /// What a meeting has found. It is the same on all ranks, but for the failure's wording.
  struct Minutes {
    std::exception_ptr failure;
    std::uint64_t fewest_calls;
    std::uint64_t most_calls;
    bool same_calls;
  };

  struct Thrown {
    std::exception_ptr failure;
    /// Up to the end of its call.
    std::uint64_t digest = 0;
  };

  Minutes meet(std::uint64_t digest);
  /// The first failure that not every rank has thrown, among the first `count` of each.
  std::exception_ptr first_unshared(std::size_t count);
  /// What the lowest rank with a failure has, as the others see it.
  std::exception_ptr told(const std::exception_ptr& own, std::uint64_t voted);

  std::shared_ptr<detail::Transport> transport_;
  std::shared_ptr<Stats> stats_;
  std::uint64_t id_;
  bool alike_ = true;

  State state_ = State::local;
  std::size_t depth_ = 0;
  std::uint64_t calls_ = 0;
  /// Of the running call's notes.
  std::uint64_t chain_ = 0;
  /// Of the notes since the last meeting. It is a sum, so earlier calls can be taken out.
  std::uint64_t digest_ = 0;
  std::exception_ptr postponed_;
  /// By call. The others hear of one only if some rank did not throw there too.
  std::map<std::uint64_t, Thrown> thrown_;
};

}  // namespace ossicle::runtime
