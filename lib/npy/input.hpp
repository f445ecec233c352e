#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "support/files.hpp"

namespace ossicle::npy {

/// A file to read at any place. What comes from a pipe is kept in memory. Throws Fault or
/// `std::system_error`.
class Input {
 public:
  explicit Input(const std::string& path);
  /// A file that is already in memory.
  Input(std::in_place_t /*tag*/, std::string bytes) : piped_(std::move(bytes)) {}

  /// The file's size, or `limit` if that is less. No more of a pipe is consumed.
  std::size_t size_up_to(std::size_t limit);
  /// The bytes that the file has of these.
  std::string text_at(std::size_t offset, std::size_t count);
  /// For bytes that `size_up_to` has found.
  void read(std::size_t offset, std::span<std::byte> bytes) const;
  /// Maps the first bytes into memory, where changing them leaves the file alone. Null for a pipe.
  std::shared_ptr<std::byte> map(std::size_t count) const;

 private:
  Descriptor file_;
  std::optional<std::size_t> size_;  // empty for a pipe
  std::string piped_;
};

}  // namespace ossicle::npy
