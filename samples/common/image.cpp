#include "image.hpp"

#include <stdexcept>

#include "files.hpp"
#include "magick.hpp"

namespace samples {
namespace {

void write_pixels(const std::string& path, const magick::Bytes& pixels) {
  if (!outputs().is_planned(path)) plan_png(path);
  std::string file;
  try {
    file = magick::encode_png(pixels);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot write " + path + ": " + error.what());
  }
  outputs().write(path, [&](const auto& sink) { sink(std::as_bytes(std::span(file))); });
}

}  // namespace

Image read_image(const std::string& path) {
  std::string file = read_file(path);
  magick::Picture picture;
  try {
    picture = magick::decode(std::move(file));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
  Image image{{picture.rows, picture.columns, ossicle::unfilled}, picture.white};
  image.alpha = std::move(picture.alpha);
  const std::uint16_t* next = picture.rgb.data();
  for (ossicle::ushort3& pixel : image.pixels.write()) {
    pixel = {next[0], next[1], next[2]};
    image.colour |= pixel.x != pixel.y || pixel.x != pixel.z;
    next += 3;
  }
  return image;
}

void plan_png(const std::string& path) { outputs().plan(path, {"a PNG file", {".png"}}); }

void write_png(const std::string& path, const ossicle::Matrix<ossicle::uchar>& grey) {
  write_pixels(path, {grey.rows(), grey.columns(), false, grey.data()});
}

void write_png(const std::string& path, const ossicle::Matrix<ossicle::uchar3>& colour) {
  write_pixels(path, {colour.rows(), colour.columns(), true, colour.data()});
}

}  // namespace samples
