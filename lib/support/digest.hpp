#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ossicle {

/// A 128-bit hash, wide enough to stand for the text in a cache's key.
struct Digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Digest&) const = default;
  bool operator<(const Digest& other) const {
    return low != other.low ? low < other.low : high < other.high;
  }
};

Digest digest_of(std::string_view bytes);
std::string to_hex(const Digest& digest);

}  // namespace ossicle
