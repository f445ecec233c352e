#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include <ossicle/detail/export.hpp>

namespace ossicle {

/// The base of everything that Ossicle throws.
class OSSICLE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A source does not compile, or its function does not fit the skeleton.
class OSSICLE_API SourceError : public Error {
 public:
  explicit SourceError(const std::string& message, int line = 0, int column = 0)
      : Error(message), line_(line), column_(column) {}

  /// Where the first fault is, counted from 1; 0 when it has no place in the source.
  int line() const noexcept { return line_; }
  int column() const noexcept { return column_; }

 private:
  int line_;
  int column_;
};

/// An argument is wrong. Every container is as it was before the call.
class OSSICLE_API ArgumentError : public Error {
 public:
  using Error::Error;
};

/// A function has made a mistake while it ran: most often a bad index, but also an integer division
/// by zero or an end without a result. It is thrown when a result that depends on it is read, or by
/// `Context::finish`.
class OSSICLE_API IndexError : public Error {
 public:
  IndexError(const std::string& message, int line, int column, std::int64_t index, std::size_t size)
      : Error(message), line_(line), column_(column), index_(index), size_(size) {}

  /// The place in the source, counted from 1.
  int line() const noexcept { return line_; }
  int column() const noexcept { return column_; }

  /// Counted in elements from the beginning of the container or array, along the axis that was
  /// wrong. For a window they are the offset and the reach, and for other mistakes 0.
  std::int64_t index() const noexcept { return index_; }
  std::size_t size() const noexcept { return size_; }

 private:
  int line_;
  int column_;
  std::int64_t index_;
  std::size_t size_;
};

/// A device is missing, lacks a feature, or failed.
class OSSICLE_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// A device or the host has no room. Existing containers stay usable.
class OSSICLE_API OutOfMemory : public Error {
 public:
  OutOfMemory(const std::string& message, std::size_t requested, std::size_t available)
      : Error(message), requested_(requested), available_(available) {}

  /// Both in bytes.
  std::size_t requested() const noexcept { return requested_; }
  std::size_t available() const noexcept { return available_; }

 private:
  std::size_t requested_;
  std::size_t available_;
};

}  // namespace ossicle
