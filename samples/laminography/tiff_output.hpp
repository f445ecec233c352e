#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "common/files.hpp"
#include "tiff_file.hpp"

namespace laminography {

/// A TIFF file of float pages, which replaces `path` only at `commit`. It is a BigTIFF file if
/// that many pages need one.
class TiffOutput {
 public:
  TiffOutput(const std::string& path, std::size_t pages, std::size_t rows, std::size_t columns);

  void append(std::span<const float> page, const std::string& name);
  void commit();

 private:
  std::size_t rows_, columns_, strip_rows_;
  samples::Replacement replacement_;
  std::optional<TiffFile> file_;
};

}  // namespace laminography
