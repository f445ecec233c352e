#include "runtime/copy_team.hpp"

#include <cstring>
#include <system_error>

#include "support/range.hpp"

namespace ossicle::runtime {
namespace {

constexpr std::size_t most_members = 8;
constexpr std::size_t least_share = std::size_t{1} << 19;
constexpr std::size_t share_alignment = 4096;

}  // namespace

CopyTeam::CopyTeam(std::size_t bytes)
    : members_(std::clamp<std::size_t>(
          std::min<std::size_t>(std::thread::hardware_concurrency(), bytes / least_share), 1,
          most_members)),
      meeting_(static_cast<std::ptrdiff_t>(members_)) {
  try {
    while (helpers_.size() + 1 < members_) {
      helpers_.emplace_back([this, member = helpers_.size() + 1] {
        for (meeting_.arrive_and_wait(); to_ != nullptr; meeting_.arrive_and_wait()) {
          copy_share(member);
          meeting_.arrive_and_wait();
        }
      });
    }
  } catch (const std::system_error&) {
    // The system has no more threads to give, so the team is smaller.
    for (; members_ > helpers_.size() + 1; --members_) meeting_.arrive_and_drop();
  }
}

CopyTeam::~CopyTeam() {
  to_ = nullptr;
  meeting_.arrive_and_wait();
}

void CopyTeam::copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  to_ = to;
  from_ = from;
  bytes_ = bytes;
  meeting_.arrive_and_wait();
  copy_share(0);
  meeting_.arrive_and_wait();
}

void CopyTeam::copy_share(std::size_t member) const {
  const std::size_t size = round_up(divide_up(bytes_, members_), share_alignment);
  const Range share = intersection({member * size, (member + 1) * size}, {0, bytes_});
  if (!share.empty()) std::memcpy(to_ + share.begin, from_ + share.begin, share.size());
}

}  // namespace ossicle::runtime
