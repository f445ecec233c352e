#include "progress.hpp"

#include <unistd.h>

#include <iostream>

#include <ossicle/detail/streaming.hpp>

namespace ossicle::command {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

Progress::Progress() {
  if (isatty(STDERR_FILENO) == 0) return;
  detail::watch_chunks([this](const std::string& call, std::size_t begun, std::size_t count) {
    std::cerr << clear_line;
    is_shown_ = begun < count;
    if (is_shown_) std::cerr << call << ": " << 100 * begun / count << '%';
  });
}

Progress::~Progress() {
  detail::watch_chunks(nullptr);
  if (is_shown_) std::cerr << clear_line;
}

}  // namespace ossicle::command
