#pragma once

#include <algorithm>
#include <cstddef>

namespace ossicle {

/// The half-open range [begin, end), of elements or bytes.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  /// The same range after the place `from` has moved to `to`.
  Range moved(std::size_t from, std::size_t to) const {
    return {begin - from + to, end - from + to};
  }
  bool operator==(const Range&) const = default;
};

inline Range intersection(Range a, Range b) {
  const std::size_t begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

/// The smallest range that contains both.
inline Range hull(Range a, Range b) { return {std::min(a.begin, b.begin), std::max(a.end, b.end)}; }

constexpr std::size_t divide_up(std::size_t count, std::size_t step) {
  return count / step + (count % step != 0 ? 1 : 0);
}

/// What remains of a count, which is never below 0.
constexpr std::size_t left_of(std::size_t count, std::size_t taken) {
  return count - std::min(count, taken);
}

constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return divide_up(count, step) * step;
}

}  // namespace ossicle
