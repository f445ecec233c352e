#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <ossicle/matrix.hpp>
#include <ossicle/vector_types.hpp>

namespace samples {

struct Image {
  /// Red, green and blue, turned upright if the file says how.
  ossicle::Matrix<ossicle::ushort3> pixels;
  /// The value of white, such as 255 or 65535.
  int white = 255;
  /// Whether red, green and blue differ anywhere.
  bool colour = false;
  /// For each pixel, from 0 for clear to 255. Empty if the file has no alpha.
  std::vector<std::uint8_t> alpha = {};
};

/// Reads a PNG, JPEG, TIFF or Netpbm file. Throws if it is cut off, damaged or something else.
Image read_image(const std::string& path);

/// Finds out before the work whether `write_png` can write there.
void plan_png(const std::string& path);

/// The file takes its place when the sample has succeeded.
void write_png(const std::string& path, const ossicle::Matrix<ossicle::uchar>& grey);
void write_png(const std::string& path, const ossicle::Matrix<ossicle::uchar3>& colour);

}  // namespace samples
