#pragma once

#include <cstdint>
#include <string>

#include "support/text.hpp"

namespace ossicle::command {

/// "512 bytes", "1.5 MiB".
inline std::string byte_count(std::uint64_t bytes) {
  if (bytes < 1024) return count_of(bytes, "byte");
  const char* unit = "KMGTPE";
  for (; bytes >= std::uint64_t{1024} * 1024; bytes /= 1024) ++unit;
  const std::uint64_t tenths = (10 * bytes + 512) / 1024;
  return text(tenths / 10, tenths % 10 == 0 ? "" : text('.', tenths % 10), ' ', *unit, "iB");
}

}  // namespace ossicle::command
