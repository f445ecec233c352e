#pragma once

#include <cerrno>
#include <cstddef>
#include <span>
#include <string>

// What fails here throws `std::system_error`.

namespace ossicle {

[[noreturn]] void fail_with_errno();

/// Checks a system call's result, and repeats one that a signal interrupts.
template <class Call>
auto system_call(const Call& call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) fail_with_errno();
  }
}

/// Follows links, also to a file that is not there yet. In a loop, it ends at one of the links.
std::string link_target(const std::string& link);

/// Ossicle's folder in the one that an XDG variable names, or else in `usual` under the home
/// folder. Empty if there is neither.
std::string user_folder(const char* variable, const char* usual);

class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number = -1;
};

/// Writes a file beside the path, which takes the path's place at `commit`, and is otherwise
/// removed. A pipe or a device is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Throws as the constructor would, but opens no pipe and leaves nothing behind.
  static void check(const std::string& path);

  void write(std::span<const std::byte> bytes) const;
  void commit();

 private:
  Descriptor file_;
  std::string target_;
  std::string unfinished_;
};

}  // namespace ossicle
