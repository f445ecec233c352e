#include "runtime/copy_team.hpp"

#include <chrono>
#include <cstring>
#include <system_error>

#include "support/range.hpp"

namespace ossicle::runtime {
namespace {

constexpr std::size_t most_members = 12;
// What a team must have been given for each further member.
constexpr std::size_t bytes_for_member = std::size_t{1} << 20;
constexpr std::size_t least_slice = std::size_t{32} << 10;
constexpr std::size_t slices_for_member = 2;
// A helper sleeps only after so long without work.
constexpr std::chrono::microseconds patience{1000};

thread_local CopyTeam* outermost_team = nullptr;

}  // namespace

CopyTeam::CopyTeam() {
  if (outermost_team == nullptr) outermost_team = this;
}

CopyTeam::~CopyTeam() {
  if (outermost_team == this) outermost_team = nullptr;
  if (helpers_.empty()) return;
  open_ = dismissed;
  open_.notify_all();
}

void CopyTeam::copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes < 2 * least_slice) return void(std::memcpy(to, from, bytes));
  CopyTeam own;
  outermost_team->hire(bytes);
  outermost_team->share(to, from, bytes);
}

// Some cores are left to the driver's threads.
void CopyTeam::hire(std::size_t bytes) {
  static const std::size_t cores = std::thread::hardware_concurrency();
  bytes_so_far_ += bytes;
  const std::size_t members =
      std::min({cores - cores / 8, most_members, bytes_so_far_ / bytes_for_member});
  try {
    while (helpers_.size() + 1 < members) helpers_.emplace_back([this] { help(); });
  } catch (const std::system_error&) {
    bytes_so_far_ = 0;  // the system has no more threads to give, so the team is smaller
  }
}

void CopyTeam::share(std::byte* to, const std::byte* from, std::size_t bytes) {
  to_ = to;
  from_ = from;
  bytes_ = bytes;
  slice_ = round_up(divide_up(bytes, slices_for_member * (helpers_.size() + 1)), least_slice);
  const auto slices = static_cast<int>(divide_up(bytes, slice_));
  unfinished_ = slices;
  open_ = slices;
  open_.notify_all();
  while (unfinished_ > 0) {
    if (!take_slice()) std::this_thread::yield();
  }
}

// The copy cannot end while a slice is taken, so until then its members stay as they are.
bool CopyTeam::take_slice() {
  int count = open_;
  do {
    if (count <= 0) return false;
  } while (!open_.compare_exchange_weak(count, count - 1));
  const std::size_t first = static_cast<std::size_t>(count - 1) * slice_;
  std::memcpy(to_ + first, from_ + first, std::min(slice_, bytes_ - first));
  --unfinished_;
  return true;
}

void CopyTeam::help() {
  using Clock = std::chrono::steady_clock;
  for (Clock::time_point last = Clock::now(); open_ != dismissed;) {
    if (take_slice()) {
      last = Clock::now();
    } else if (Clock::now() - last < patience) {
      std::this_thread::yield();
    } else {
      open_.wait(0);
      last = Clock::now();
    }
  }
}

}  // namespace ossicle::runtime
