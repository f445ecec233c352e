#include "progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "support/text.hpp"

namespace ossicle::command::tune {

Progress::Progress(double seconds, std::size_t work, bool verbose)
    : seconds_(seconds),
      all_work_(static_cast<double>(work)),
      verbose_(verbose),
      has_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { clear(); }

void Progress::begin(std::size_t work) {
  work_before_ += work_;
  work_ = static_cast<double>(work);
  began_ = elapsed();
  deadline_ = began_ + (seconds_ - began_) * work_ / (all_work_ - work_before_);
}

void Progress::print(const std::string& line) {
  clear();
  std::cout << line << '\n' << std::flush;
}

bool Progress::proceed(const std::string& subject, double done) {
  const double now = elapsed();
  if (now >= deadline_) return false;
  if (!has_terminal_) return true;

  constexpr std::size_t width = 25;
  done = std::max(done, (now - began_) / (deadline_ - began_));
  const auto percent = static_cast<std::size_t>(100 * (work_before_ + done * work_) / all_work_);
  std::string cells(percent * width / 100, '#');
  cells.resize(width, '.');
  const std::string bar =
      text('[', cells, "] ", percent, "%  ", static_cast<std::size_t>(now), " s  ", subject);
  if (bar != bar_) {
    clear();
    bar_ = bar;
    std::cerr << bar_;
  }
  return true;
}

void Progress::measured(const Values& values, const std::string& verdict) {
  if (verbose_) print(text("    ", spelled(values), ": ", verdict));
}

void Progress::failed(const Values& values, const std::string& fault) {
  clear();
  std::cerr << "ossicle tune: warning: " << spelled(values) << " failed in " << fault << '\n';
}

double Progress::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::clear() {
  if (!bar_.empty()) std::cerr << text('\r', std::string(bar_.size(), ' '), '\r');
  bar_.clear();
}

}  // namespace ossicle::command::tune
