#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

// Both classes throw Fault.

namespace ossicle::npy {

class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number = -1;
};

/// A file to read at any place. What comes from a pipe is kept in memory.
class Input {
 public:
  explicit Input(const std::string& path);

  /// The file's size, or `limit` if that is less. No more of a pipe is consumed.
  std::size_t size_up_to(std::size_t limit);
  /// The bytes that the file has of these.
  std::string text_at(std::size_t offset, std::size_t count);
  /// For bytes that `size_up_to` has found.
  void read(std::size_t offset, std::span<std::byte> bytes) const;

 private:
  Descriptor file_;
  std::optional<std::size_t> size_;  // empty for a pipe
  std::string piped_;
};

/// Writes a file beside the path, which takes the path's place at `commit`, and is otherwise
/// removed. A pipe or a device is written directly.
class Output {
 public:
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::span<const std::byte> bytes) const;
  void commit();

 private:
  Descriptor file_;
  std::string target_;
  std::string unfinished_;
};

}  // namespace ossicle::npy
