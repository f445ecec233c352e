#pragma once

#include <string>

#include <ossicle/matrix.hpp>
#include <ossicle/vector_types.hpp>

namespace samples {

struct Image {
  /// Red, green and blue as the file stores them, all equal in a grey image. Alpha is left out.
  ossicle::Matrix<ossicle::ushort3> pixels;
  /// The value of white: 255, 65535, or what a PGM or PPM file declares.
  int white = 255;
  bool colour = false;
};

/// Reads a PNG, JPEG, PGM or PPM file. Throws if it is cut off, damaged or something else.
Image read_image(const std::string& path);

void write_png(const std::string& path, const ossicle::Matrix<ossicle::uchar>& grey);
void write_png(const std::string& path, const ossicle::Matrix<ossicle::uchar3>& colour);

}  // namespace samples
