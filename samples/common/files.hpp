#pragma once

#include <string>
#include <string_view>

namespace samples {

// Everything here throws an error with the path and the system's reason.

/// A new file that takes the place of `path` only once it is whole. Without `commit`, as after an
/// exception or Ctrl-C, it is removed and the old one stays. A device or pipe is written directly.
class Replacement {
 public:
  explicit Replacement(const std::string& path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  /// The file to write, and to close before `commit`.
  const std::string& path() const { return written_; }
  void commit();

 private:
  std::string name_, target_, written_;
  int descriptor_ = -1;
};

std::string read_file(const std::string& path);
/// Writes through a Replacement.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace samples
