#pragma once

#include <cerrno>
#include <string>
#include <vector>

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

/// The path, and each that its links lead to in turn.
std::vector<std::string> link_chain(const std::string& link);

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

}  // namespace ossicle
