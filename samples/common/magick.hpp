#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// Image files to and from memory, by GraphicsMagick. It never gets a file's name, since it would
// read a meaning into `png:x` or `a[0]`. What fails throws `std::runtime_error` with the cause.
namespace samples::magick {

struct Picture {
  std::size_t rows = 0, columns = 0;
  int white = 255;
  std::vector<std::uint16_t> rgb;
  /// From 0 for clear to 255; empty if the file has no alpha.
  std::vector<std::uint8_t> alpha;
};

Picture decode(std::string file);

struct Bytes {
  std::size_t rows, columns;
  /// Whether a pixel is red, green, blue and a byte of padding, rather than one grey.
  bool colour;
  const void* first;
};

std::string encode_png(const Bytes& pixels);

}  // namespace samples::magick
