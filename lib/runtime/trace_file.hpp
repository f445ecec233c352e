#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>

#include "runtime/trace.hpp"

namespace ossicle::runtime::trace {

/// A file in Chrome's trace format. Each write ends with the closing brackets, which the next one
/// overwrites, so the file is valid however the process ends. Any thread may use it.
class File {
 public:
  /// Null if no trace is asked for. It is never destroyed.
  static File* get();

  /// Adds a row to the picture and returns its number.
  std::uint64_t add_track(std::string_view name);
  /// Times are from `now`.
  void add_span(std::uint64_t track, std::int64_t begin, std::int64_t end, const char* category,
                std::string_view name, const Details& details);
  void flush();

 private:
  File(int descriptor, std::string path, std::string_view process);
  void write_out();

  std::mutex mutex_;
  int descriptor_;  // -1 after a failure
  std::string path_;
  pid_t process_;
  std::string unwritten_;
  off_t length_ = 0;  // without the closing brackets
  std::int64_t written_at_ = 0;
  std::uint64_t tracks_ = 0;
};

}  // namespace ossicle::runtime::trace
