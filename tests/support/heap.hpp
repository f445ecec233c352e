#pragma once

#include <malloc.h>

#include <cstddef>

namespace ossicle::test {

inline std::size_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace ossicle::test
