#pragma once

#include <unistd.h>

#include <cstddef>

namespace laminography {

/// In bytes.
inline std::size_t host_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

}  // namespace laminography
