#pragma once

#include <memory>
#include <optional>

#include "runtime/device.hpp"
#include "support/range.hpp"

namespace ossicle::graph {

/// OpenCL memory that the caller can use through a device's queue: adopted, or exported.
struct SharedMemory {
  std::shared_ptr<runtime::Device> device;
  Range elements;
  /// The OpenCL object and the place in it, to tell what overlaps.
  const void* object = nullptr;
  std::size_t first_byte = 0;
  bool write_only = false;
  /// It is exported for reading, so other copies stay current.
  bool frozen = false;
  /// Each export counts, and an adoption does for good.
  std::size_t holders = 1;
};

/// The caller's memory under a borrowed container. Between calls it alone is current.
struct Loan {
  std::byte* data = nullptr;
  std::size_t rows = 0;
  std::size_t row_bytes = 0;
  /// 0 if there are no gaps, and the storage works in this memory itself.
  std::size_t pitch_bytes = 0;
  bool read_only = false;
  /// If set, this is the memory, and the storage is anchored in it.
  std::optional<SharedMemory> shared = std::nullopt;

  /// Completes "the container ...".
  const char* why_read_only() const;
};

}  // namespace ossicle::graph
