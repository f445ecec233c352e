#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace bench {

using Bytes = std::span<const std::byte>;

template <class T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

/// One contender's way of doing a row's work, with its buffers and kernels ready.
/// A Trial without `run` means that the contender does not offer this work.
struct Trial {
  /// What is timed. It returns when the work is done, with a reduction's value on the host.
  std::function<void()> run = {};
  /// What the last run computed. The bytes last until the next call on any Trial.
  std::function<Bytes()> result = {};
  /// Optional, and not timed: comes before each run.
  std::function<void()> prepare = {};
  /// Optional: a remark for the report, asked for after the last run.
  std::function<std::string()> note = {};
};

}  // namespace bench
