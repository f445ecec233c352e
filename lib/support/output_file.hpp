#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "support/files.hpp"

// What fails here throws `std::system_error`.

namespace ossicle {

/// Writes a file beside the path, which takes the path's place at `commit`, and is otherwise
/// removed. A stream is written directly. If it leads into a file, as /dev/stdout does under
/// `>> log`, what was appended is cut off again unless `commit` follows.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Whether it is a pipe, a device, or a name for an open descriptor.
  static bool is_stream(const std::string& path);
  /// Throws as the constructor would, but opens no pipe and leaves nothing behind.
  static void check(const std::string& path);

  /// The file that is written and the one that it will replace. Both are empty for a stream.
  const std::string& unfinished() const { return unfinished_; }
  const std::string& target() const { return target_; }

  void write(std::span<const std::byte> bytes);
  /// Ends the writing, so that only the renaming is left to fail.
  void finish();
  void commit();

 private:
  Descriptor file_;
  std::string target_;
  std::string unfinished_;
  /// Of the file behind a stream.
  std::optional<off_t> old_size_;
  off_t written_ = 0;
};

/// A name in the folder of `path` that this process has not used before.
std::string hidden_name_beside(const std::string& path, const char* extension);

/// The name's extension in lower case, if that stands for a well-known format. Otherwise, as for
/// `result`, `result.tmp` or `lr=0.1`, it is empty.
std::string format_in_name(const std::string& path);

}  // namespace ossicle
