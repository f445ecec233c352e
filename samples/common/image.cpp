#include "image.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <climits>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "files.hpp"
#include "integrity.hpp"
#include "netpbm.hpp"

namespace samples {
namespace {

template <class Sample>
Image decode_with(Sample* (*load)(const stbi_uc*, int, int*, int*, int*, int), const stbi_uc* bytes,
                  int size) {
  int columns = 0;
  int rows = 0;
  int channels = 0;
  const std::unique_ptr<Sample, void (*)(void*)> samples(
      load(bytes, size, &columns, &rows, &channels, 3), stbi_image_free);
  if (!samples) {
    const char* reason = stbi_failure_reason();
    throw std::runtime_error(std::string("cannot be decoded: ") + (reason ? reason : "damaged"));
  }
  Image image{
      {static_cast<std::size_t>(rows), static_cast<std::size_t>(columns), ossicle::unfilled},
      sizeof(Sample) == 1 ? 255 : 65535,
      channels >= 3};
  const Sample* next = samples.get();
  for (ossicle::ushort3& pixel : image.pixels.write()) {
    pixel = {next[0], next[1], next[2]};
    next += 3;
  }
  return image;
}

Image decode(std::string_view file) {
  if (file.empty()) throw std::runtime_error("the file is empty");
  if (is_netpbm(file)) return decode_netpbm(file);
  if (file.starts_with("\x89PNG")) {
    require_whole_png(file);
  } else if (file.starts_with("\xff\xd8")) {
    require_whole_jpeg(file);
  } else {
    throw std::runtime_error("not a PNG, JPEG, PGM or PPM file");
  }
  if (file.size() > INT_MAX) throw std::runtime_error("the file is larger than 2 GiB");
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto size = static_cast<int>(file.size());
  return stbi_is_16_bit_from_memory(bytes, size)
             ? decode_with(stbi_load_16_from_memory, bytes, size)
             : decode_with(stbi_load_from_memory, bytes, size);
}

void write_samples(const std::string& path, std::size_t rows, std::size_t columns, int channels,
                   const ossicle::uchar* samples) {
  // stb counts in int: a row's bytes times 128, and twice the compressed size.
  if (rows == 0 || columns == 0 || columns > (1 << 22) ||
      rows > INT_MAX / 4 / (columns * channels + 1)) {
    throw std::runtime_error("cannot write " + path + ": the image is empty or too large");
  }
  std::string file;
  const auto append = [](void* to, void* bytes, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
  };
  if (!stbi_write_png_to_func(append, &file, static_cast<int>(columns), static_cast<int>(rows),
                              channels, samples, 0)) {
    throw std::runtime_error("cannot write " + path + ": out of memory");
  }
  write_file(path, file);
}

}  // namespace

Image read_image(const std::string& path) {
  const std::string file = read_file(path);
  try {
    return decode(file);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

void write_png(const std::string& path, const ossicle::Matrix<ossicle::uchar>& grey) {
  write_samples(path, grey.rows(), grey.columns(), 1, grey.data());
}

void write_png(const std::string& path, const ossicle::Matrix<ossicle::uchar3>& colour) {
  std::vector<ossicle::uchar> packed;  // a uchar3 takes four bytes
  packed.reserve(3 * colour.size());
  for (const ossicle::uchar3& pixel : colour) {
    for (std::size_t channel = 0; channel < 3; ++channel) packed.push_back(pixel[channel]);
  }
  write_samples(path, colour.rows(), colour.columns(), 3, packed.data());
}

}  // namespace samples
