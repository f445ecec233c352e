#pragma once

#include <cstddef>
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
