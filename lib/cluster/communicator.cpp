#include "cluster/communicator.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include <ossicle/error.hpp>

namespace ossicle::mpi {
namespace {

/// A ballot, and then the number of a rank that has ended, plus one.
using Words = std::array<std::uint64_t, std::tuple_size_v<detail::Transport::Ballot> + 1>;

/// A communicator that is no longer used, with the vote in which this rank says so.
struct Farewell {
  MPI_Comm handle;
  Words words{};
  MPI_Request request = MPI_REQUEST_NULL;
};

struct Process {
  std::recursive_mutex mutex;
  /// The process that started MPI, which a forked child must leave alone.
  pid_t starter = 0;
  bool watches_finalize = false;
  std::vector<Communicator*> communicators;
  std::list<Farewell> farewells;
};

// Never destroyed, since a global context may end after it would be.
Process& process() {
  static auto* const all = new Process;
  return *all;
}

void check(int status, const char* action) {
  if (status != MPI_SUCCESS)
    throw DeviceError(std::string("MPI cannot ") + action + ": " + reason(status));
}

bool is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

// MPI_Finalize waits for all ranks, and they may be waiting for this one. Without it the launcher
// ends the job, so ranks that fail together first get a moment to say why.
void end_mpi(int status, void* /*argument*/) {
  if (getpid() != process().starter || is_finalized()) return;
  int size = 1;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (status == EXIT_SUCCESS || size == 1) {
    MPI_Finalize();
  } else {
    std::fflush(nullptr);
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

void start_mpi() {
  if (is_finalized()) throw DeviceError("mpi::Context: MPI has been finalised");
  int initialized = 0;
  MPI_Initialized(&initialized);
  int provided = 0;
  if (initialized != 0) {
    int is_main = 0;
    MPI_Query_thread(&provided);
    MPI_Is_thread_main(&is_main);
    if (is_main != 0 || provided >= MPI_THREAD_SERIALIZED) return;
    throw ArgumentError(
        "mpi::Context: only the thread that started MPI may use it. Make the context there, or "
        "start MPI with MPI_THREAD_SERIALIZED");
  }
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "start");
  process().starter = getpid();
  on_exit(end_mpi, nullptr);
}

// A vote is never blocking, because a farewell is not, and MPI does not match the two kinds.
int cast(Words& words, MPI_Comm handle, MPI_Request& request) {
  return MPI_Iallreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()), MPI_UINT64_T,
                        MPI_MAX, handle, &request);
}

/// Frees the communicators that every rank has left.
void clear_farewells() {
  process().farewells.remove_if([](Farewell& farewell) {
    int done = 0;
    MPI_Test(&farewell.request, &done, MPI_STATUS_IGNORE);
    if (done != 0) MPI_Comm_free(&farewell.handle);
    return done != 0;
  });
}

/// With errors that return, also those of the duplication itself.
MPI_Comm duplicate(MPI_Comm original) {
  MPI_Errhandler own = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(original, &own);
  MPI_Comm_set_errhandler(original, MPI_ERRORS_RETURN);
  MPI_Comm copy = MPI_COMM_NULL;
  const int status = MPI_Comm_dup(original, &copy);
  MPI_Comm_set_errhandler(original, own);
  MPI_Errhandler_free(&own);
  check(status, "duplicate the communicator");
  return copy;
}

template <class Visit>
void for_each_piece(std::span<std::byte> bytes, const Visit& visit) {
  for (std::size_t done = 0; done < bytes.size(); done += largest_piece) {
    visit(bytes.data() + done, static_cast<int>(std::min(largest_piece, bytes.size() - done)));
  }
}

}  // namespace

std::string reason(int status) {
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  text.resize(length);
  return text;
}

Communicator::Communicator(MPI_Comm original) {
  const std::lock_guard lock(process().mutex);
  start_mpi();
  int is_inter = 0;
  if (original != MPI_COMM_NULL) MPI_Comm_test_inter(original, &is_inter);
  if (original == MPI_COMM_NULL || is_inter != 0) {
    throw ArgumentError("mpi::Context: the communicator is null, or joins two groups");
  }
  if (!std::exchange(process().watches_finalize, true)) {
    // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
    int key = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, before_finalize, &key, nullptr),
          "make a key");
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), "set an attribute");
  }
  clear_farewells();
  handle_ = duplicate(original);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
  process().communicators.push_back(this);
}

Communicator::~Communicator() {
  const std::lock_guard lock(process().mutex);
  leave();
  std::erase(process().communicators, this);
}

void Communicator::leave() {
  if (handle_ == MPI_COMM_NULL) return;
  Farewell& farewell =
      process().farewells.emplace_back(Farewell{std::exchange(handle_, MPI_COMM_NULL)});
  farewell.words.back() = rank() + 1;
  if (ended_ == 0) cast(farewell.words, farewell.handle, farewell.request);
}

int Communicator::before_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/,
                                  void* /*state*/) {
  const std::lock_guard lock(process().mutex);
  for (Communicator* communicator : process().communicators) communicator->leave();
  for (Farewell& farewell : process().farewells) MPI_Wait(&farewell.request, MPI_STATUS_IGNORE);
  clear_farewells();
  return MPI_SUCCESS;
}

std::pair<std::size_t, std::size_t> Communicator::place_on_node() const {
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node),
        "find the ranks on this node");
  int place = 0;
  int count = 1;
  MPI_Comm_rank(node, &place);
  MPI_Comm_size(node, &count);
  MPI_Comm_free(&node);
  return {place, count};
}

detail::Transport::Ballot Communicator::vote(const Ballot& own) {
  if (handle_ == MPI_COMM_NULL)
    throw DeviceError("the context needs MPI, which has been finalised");
  Words words{};
  if (ended_ == 0) {
    std::ranges::copy(own, words.begin());
    MPI_Request request = MPI_REQUEST_NULL;
    const int status = cast(words, handle_, request);
    check(MPI_Wait(&request, MPI_STATUS_IGNORE), "reach the other ranks");
    check(status, "reach the other ranks");
    ended_ = words.back();
  }
  if (ended_ != 0) {
    throw DeviceError("rank " + std::to_string(ended_ - 1) +
                      " has left the context, perhaps after an error of its own");
  }
  Ballot most{};
  std::copy_n(words.begin(), most.size(), most.begin());
  return most;
}

void Communicator::all_gather(std::byte* all, std::span<const std::size_t> bounds) {
  if (bounds.back() > largest_piece) {
    for (int r = 0; r < size_; ++r) {
      for_each_piece({all + bounds[r], all + bounds[r + 1]}, [&](std::byte* data, int count) {
        check(MPI_Bcast(data, count, MPI_BYTE, r, handle_), "gather from all ranks");
      });
    }
    return;
  }
  const std::vector<int> starts(bounds.begin(), bounds.end());
  std::vector<int> counts(size());
  for (int r = 0; r < size_; ++r) counts[r] = starts[r + 1] - starts[r];
  check(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, counts.data(), starts.data(), MPI_BYTE,
                       handle_),
        "gather from all ranks");
}

void Communicator::all_to_all(std::span<std::uint64_t> numbers) {
  check(MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, numbers.data(), 1, MPI_UINT64_T, handle_),
        "exchange counts");
}

void Communicator::exchange(std::span<const Message> sends, std::span<const Message> receives) {
  std::vector<MPI_Request> requests;
  const auto start = [&](std::span<const Message> messages, const auto& operation) {
    for (const Message& message : messages) {
      for_each_piece(message.bytes, [&](std::byte* data, int count) {
        check(operation(data, count, MPI_BYTE, static_cast<int>(message.rank), 0, handle_,
                        &requests.emplace_back(MPI_REQUEST_NULL)),
              "exchange elements");
      });
    }
  };
  const auto wait = [&] {
    return MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  };
  try {
    start(receives, MPI_Irecv);
    start(sends, MPI_Isend);
    check(wait(), "exchange elements");
  } catch (const Error&) {
    // The buffers are about to be freed.
    for (MPI_Request& request : requests) {
      if (request != MPI_REQUEST_NULL) MPI_Cancel(&request);
    }
    wait();
    throw;
  }
}

}  // namespace ossicle::mpi
