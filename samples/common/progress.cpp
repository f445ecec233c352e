#include "progress.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <utility>

namespace samples {

Progress::Progress(std::string things, std::size_t total, const std::string& unit, double work_each)
    : things_(std::move(things)),
      unit_(unit.empty() ? things_ : unit),
      total_(total),
      work_each_(work_each),
      terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::advance(std::size_t count) {
  done_ += count;
  if (!terminal_ || done_ == 0 || done_ > total_) return;
  const double now = seconds();
  if (shown_ && now < shown_at_ + 0.1) return;
  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  std::fflush(stdout);
  std::fprintf(stderr, "\r%s: %zu of %zu (%d%%), %s, %.0f s left\033[K", things_.c_str(), done_,
               total_, static_cast<int>(100 * share), rate().c_str(), now / share - now);
  shown_ = true;
  shown_at_ = now;
}

void Progress::erase() {
  if (std::exchange(shown_, false)) std::fputs("\r\033[K", stderr);
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::string Progress::rate() const {
  constexpr std::array prefixes{"", "k ", "M ", "G ", "T "};
  double rate = static_cast<double>(done_) * work_each_ / seconds();
  std::size_t prefix = 0;
  for (; rate >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) rate /= 1000;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.3g %s", rate, prefixes[prefix]);
  return text.data() + unit_ + "/s";
}

}  // namespace samples
