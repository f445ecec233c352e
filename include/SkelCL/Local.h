#pragma once

#include <cstddef>

namespace skelcl {

/// An extra argument that gives each work-group this much local memory.
class Local {
 public:
  Local(std::size_t bytes) : bytes_(bytes) {}

  std::size_t getSizeInBytes() const { return bytes_; }

 private:
  std::size_t bytes_;
};

inline Local local(std::size_t bytes) { return {bytes}; }

}  // namespace skelcl
