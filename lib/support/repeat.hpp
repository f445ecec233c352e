#pragma once

#include <algorithm>
#include <cstring>
#include <span>

namespace ossicle {

/// Writes `count` copies of an element, which may be one of those that it replaces.
inline void repeat(std::byte* to, std::size_t count, std::span<const std::byte> element) {
  if (count == 0) return;
  const std::size_t size = element.size();
  std::memmove(to, element.data(), size);
  // Doubles up to a block that stays in the cache, then repeats that.
  const std::size_t block = std::max<std::size_t>(16384 / size, 1);
  for (std::size_t done = 1; done < count;) {
    const std::size_t step = std::min({done, block, count - done});
    std::memcpy(to + done * size, to, step * size);
    done += step;
  }
}

}  // namespace ossicle
