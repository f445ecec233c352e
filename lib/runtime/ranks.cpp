#include "runtime/ranks.hpp"

#include <utility>

#include <ossicle/error.hpp>

#include "runtime/fault_log.hpp"
#include "runtime/process.hpp"
#include "runtime/trace.hpp"
#include "support/digest.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

using detail::Transport;

/// An exception as it travels.
struct Failure {
  enum Kind : std::uint8_t { other, source, argument, device, memory, index };

  /// The kind, its numbers, and the message's length.
  std::array<std::uint64_t, 6> head{};
  std::string message;

  static Failure of(const std::exception_ptr& exception) {
    const auto made = [](const char* what, Kind kind, std::uint64_t a = 0, std::uint64_t b = 0,
                         std::uint64_t c = 0, std::uint64_t d = 0) {
      return Failure{{kind, a, b, c, d, std::string_view(what).size()}, what};
    };
    try {
      std::rethrow_exception(exception);
    } catch (const SourceError& error) {
      return made(error.what(), source, error.line(), error.column());
    } catch (const IndexError& error) {
      return made(error.what(), index, error.line(), error.column(), error.index(), error.size());
    } catch (const ArgumentError& error) {
      return made(error.what(), argument);
    } catch (const DeviceError& error) {
      return made(error.what(), device);
    } catch (const OutOfMemory& error) {
      return made(error.what(), memory, error.requested(), error.available());
    } catch (const std::exception& error) {
      return made(error.what(), other);
    } catch (...) {
      return made("an unknown exception", other);
    }
  }

  std::exception_ptr exception(std::size_t rank) const {
    const std::string what = text("on rank ", rank, ": ", message);
    const auto [kind, a, b, c, d, length] = head;
    if (kind == source)
      return std::make_exception_ptr(SourceError(what, static_cast<int>(a), static_cast<int>(b)));
    if (kind == index) {
      return std::make_exception_ptr(IndexError(what, static_cast<int>(a), static_cast<int>(b),
                                                static_cast<std::int64_t>(c), d));
    }
    if (kind == argument) return std::make_exception_ptr(ArgumentError(what));
    if (kind == device) return std::make_exception_ptr(DeviceError(what));
    if (kind == memory) return std::make_exception_ptr(OutOfMemory(what, a, b));
    return std::make_exception_ptr(Error(what));
  }
};

void broadcast(Transport& transport, std::size_t root, std::span<std::byte> bytes) {
  std::vector<std::size_t> bounds(root + 1, 0);
  bounds.resize(transport.size() + 1, bytes.size());
  transport.all_gather(bytes.data(), bounds);
}

std::uint64_t next_id() {
  static std::uint64_t last = 0;
  return ++last;
}

}  // namespace

Ranks::Ranks(std::shared_ptr<Transport> transport, std::shared_ptr<Stats> stats,
             std::string_view hardware)
    : transport_(std::move(transport)), stats_(std::move(stats)), id_(next_id()) {
  const std::uint64_t own = digest_of(hardware).low;
  const Transport::Ballot most = transport_->vote({own, ~own});
  alike_ = most[0] == ~most[1];
}

Range Ranks::block(std::size_t count) const {
  const auto start = [&](std::size_t r) {
    return count / size() * r + std::min(r, count % size());
  };
  return {start(rank()), start(rank() + 1)};
}

void Ranks::run(Talks talks, const std::function<void()>& call) {
  if (depth_ == 0) {
    chain_ = ++calls_;
    state_ = State::local;
  }
  if (talks == Talks::always) state_ = State::talking;
  struct Nesting {
    std::size_t& depth;
    ~Nesting() { --depth; }
  };
  const Nesting nesting{++depth_};
  const std::uint64_t first_verdict = FaultLog::next_number();
  try {
    call();
    conclude();
  } catch (...) {
    // After a failure on one rank, the others have gone on with whatever they received.
    FaultLog::excuse_since(first_verdict);
    if (depth_ > 1 || state_ == State::over) throw;
    if (state_ == State::talking) {
      postpone_failure();
      agree();
    }
    remember_failure();
    throw;
  }
}

void Ranks::will_talk() {
  if (depth_ > 0) state_ = State::talking;
}

void Ranks::note(std::uint64_t word) {
  chain_ = (chain_ ^ word ^ chain_ >> 29) * 0x9e3779b97f4a7c15 + 1;
  digest_ += chain_ ^ chain_ >> 32;
}

void Ranks::note(std::string_view word) { note(digest_of(word).low); }

void Ranks::postpone_failure() {
  if (!postponed_) postponed_ = std::current_exception();
}

void Ranks::remember_failure() {
  thrown_.try_emplace(calls_, Thrown{std::current_exception()}).first->second.digest = digest_;
}

std::exception_ptr Ranks::told(const std::exception_ptr& own, std::uint64_t voted) {
  const std::size_t speaker = size() - voted;
  Failure failure = speaker == rank() ? Failure::of(own) : Failure();
  broadcast(*transport_, speaker, std::as_writable_bytes(std::span(failure.head)));
  failure.message.resize(failure.head.back());
  broadcast(*transport_, speaker, std::as_writable_bytes(std::span(failure.message)));
  return failure.exception(speaker);
}

std::exception_ptr Ranks::first_unshared(std::size_t count) {
  auto own = thrown_.begin();
  for (std::size_t k = 0; k < count; ++k, ++own) {
    const std::uint64_t call = own != thrown_.end() ? own->first : ~std::uint64_t{0};
    const Transport::Ballot most = transport_->vote({call, ~call});
    if (most[0] == ~most[1]) continue;
    const bool has_it = call == ~most[1];
    return told(has_it ? own->second.failure : nullptr,
                transport_->vote({has_it ? size() - rank() : 0})[0]);
  }
  return nullptr;
}

Ranks::Minutes Ranks::meet(std::uint64_t digest) {
  const trace::HostSpan span;
  const Transport::Ballot own{
      postponed_ ? size() - rank() : 0, thrown_.size(), calls_, ~calls_, digest, ~digest};
  const auto [failed, most_thrown, most_calls, fewest_calls, most, least] = [&] {
    const Unlocked unlocked;
    return transport_->vote(own);
  }();
  if (span) span.end("wait", "wait for the other ranks");
  const std::exception_ptr failure =
      failed != 0 ? told(postponed_, failed) : first_unshared(most_thrown);
  return {postponed_ ? postponed_ : failure, ~fewest_calls, most_calls, most == ~least};
}

void Ranks::agree() {
  const State before = std::exchange(state_, State::over);
  const std::uint64_t digest = std::exchange(digest_, 0);
  Minutes minutes = meet(digest);
  // A rank that threw before it knew that a call would communicate has missed that call's meeting.
  // This was it, and the others have yet to get here.
  while (minutes.fewest_calls < calls_ && thrown_.contains(minutes.fewest_calls)) {
    const std::uint64_t since = digest - thrown_[minutes.fewest_calls].digest;
    thrown_.erase(thrown_.begin(), thrown_.upper_bound(minutes.fewest_calls));
    minutes = meet(since);
  }
  postponed_ = nullptr;
  thrown_.clear();
  if (minutes.failure) std::rethrow_exception(minutes.failure);
  if (minutes.most_calls != minutes.fewest_calls) {
    throw ArgumentError(text("the ranks are out of step: one has made ", minutes.fewest_calls,
                             " calls and another ", minutes.most_calls,
                             ". Every rank must make the same calls in this context"));
  }
  if (!minutes.same_calls) {
    throw ArgumentError(
        "the ranks disagree: in this call, or one since they last communicated, they used "
        "different skeletons, numbers of steps or sizes");
  }
  state_ = before;
  will_talk();
}

void Ranks::conclude() {
  if (depth_ != 1 || state_ != State::talking) return;
  note(calls_);  // so it differs from a meeting after which another rank would move data
  agree();
  state_ = State::local;
}

void Ranks::all_gather(std::byte* all, std::span<const std::size_t> bounds) {
  const trace::HostSpan span;
  transport_->all_gather(all, bounds);
  const std::size_t own = bounds[rank() + 1] - bounds[rank()];
  stats_->bytes_between_ranks += own;
  stats_->messages_between_ranks += own > 0 ? 1 : 0;
  if (span) span.end("ranks", "gather from all ranks", trace::Details().add("bytes_sent", own));
}

void Ranks::exchange(std::span<const Transport::Message> sends,
                     std::span<const Transport::Message> receives) {
  const trace::HostSpan span;
  transport_->exchange(sends, receives);
  std::size_t bytes = 0;
  for (const Transport::Message& sent : sends) bytes += sent.bytes.size();
  if (span) span.end("ranks", "exchange with ranks", trace::Details().add("bytes_sent", bytes));
  stats_->bytes_between_ranks += bytes;
  stats_->messages_between_ranks += sends.size();
}

std::vector<std::uint64_t> Ranks::all_numbers(std::span<const std::uint64_t> own) {
  std::vector<std::uint64_t> all(own.size() * size());
  std::vector<std::size_t> bounds(size() + 1);
  for (std::size_t r = 0; r <= size(); ++r) bounds[r] = r * own.size_bytes();
  std::ranges::copy(own, all.data() + rank() * own.size());
  transport_->all_gather(reinterpret_cast<std::byte*>(all.data()), bounds);
  return all;
}

std::vector<std::vector<Range>> Ranks::all_to_all(std::vector<std::vector<Range>> lists) {
  std::vector<std::uint64_t> counts(size());
  std::ranges::transform(lists, counts.begin(), &std::vector<Range>::size);
  transport_->all_to_all(counts);
  std::vector<std::vector<Range>> received(counts.begin(), counts.end());
  const auto messages = [](std::vector<std::vector<Range>>& all) {
    std::vector<Transport::Message> found;
    for (std::size_t r = 0; r < all.size(); ++r) {
      if (!all[r].empty()) found.push_back({r, std::as_writable_bytes(std::span(all[r]))});
    }
    return found;
  };
  transport_->exchange(messages(lists), messages(received));
  return received;
}

}  // namespace ossicle::runtime
