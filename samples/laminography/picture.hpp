#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "geometry.hpp"

namespace laminography {

/// A grey picture in a file.
struct Picture {
  std::string path;
  /// Within the file, such as `page 3`.
  std::string name;
  std::size_t rows, columns;
  /// Gets some rows. Threads may do so for different pictures.
  std::function<void(Rows, float*)> read;

  std::string size() const { return std::to_string(columns) + " x " + std::to_string(rows); }
};

using Pictures = std::vector<Picture>;

}  // namespace laminography
