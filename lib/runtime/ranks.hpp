#pragma once

#include <exception>
#include <functional>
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

  std::shared_ptr<detail::Transport> transport_;
  std::shared_ptr<Stats> stats_;
  std::uint64_t id_;
  bool alike_ = true;

  State state_ = State::local;
  std::size_t depth_ = 0;
  std::uint64_t calls_ = 0;
  /// Of the calls since the last meeting.
  std::uint64_t digest_ = 0;
  std::exception_ptr failure_;
  /// The failure was thrown already, so the others hear of it only if some did not have one too.
  bool thrown_ = false;
};

}  // namespace ossicle::runtime
