#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "tiff_file.hpp"

namespace laminography {

/// Finds out before the work whether a TiffOutput can be written there.
void plan_tiff(const std::string& path);

/// A TIFF file of float pages, which takes the place of `path` when the program has succeeded. It
/// is a BigTIFF file if that many pages need one.
class TiffOutput {
 public:
  TiffOutput(const std::string& path, std::size_t pages, std::size_t rows, std::size_t columns);

  void append(std::span<const float> page, const std::string& name);

 private:
  std::size_t rows_, columns_, strip_rows_;
  TiffFile file_;
};

}  // namespace laminography
