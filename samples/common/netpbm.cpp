#include "netpbm.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace samples {
namespace {

constexpr std::string_view separators = " \t\n\v\f\r#";

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::size_t left() const { return rest_.size(); }

  /// Skips one white-space character, or one comment with its line end.
  void skip_separator() {
    if (rest_.starts_with('#')) rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), left()));
    byte();
  }

  /// A separator must follow, or the number might be the start of a longer one.
  std::size_t number() {
    while (separators.find(peek()) != std::string_view::npos) skip_separator();
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    rest_.remove_prefix(end - rest_.data());
    if (error != std::errc() || separators.find(peek()) == std::string_view::npos) {
      throw std::runtime_error("the file is damaged: a number is not valid");
    }
    return value;
  }

  std::size_t big_endian(std::size_t bytes) {
    const std::size_t first = byte();
    return bytes == 1 ? first : first << 8 | byte();
  }

 private:
  char peek() const {
    if (rest_.empty()) throw std::runtime_error("the file is cut off");
    return rest_.front();
  }

  std::size_t byte() {
    const auto value = static_cast<unsigned char>(peek());
    rest_.remove_prefix(1);
    return value;
  }

  std::string_view rest_;
};

}  // namespace

bool is_netpbm(std::string_view file) {
  return file.starts_with("P2") || file.starts_with("P3") || file.starts_with("P5") ||
         file.starts_with("P6");
}

Image decode_netpbm(std::string_view file) {
  const bool plain = file[1] == '2' || file[1] == '3';
  const bool colour = file[1] == '3' || file[1] == '6';
  Reader reader(file.substr(2));
  const std::size_t columns = reader.number();
  const std::size_t rows = reader.number();
  const std::size_t white = reader.number();
  reader.skip_separator();
  if (rows == 0 || columns == 0) throw std::runtime_error("the image has no pixels");
  if (white == 0 || white > 65535) throw std::runtime_error("white is not between 1 and 65535");
  // Before allocating, since a damaged header can claim any size.
  if (rows > reader.left() / columns) throw std::runtime_error("the file is cut off");

  const auto sample = [&] {
    const std::size_t value = plain ? reader.number() : reader.big_endian(white > 255 ? 2 : 1);
    if (value > white) throw std::runtime_error("the file is damaged: a sample is above white");
    return static_cast<ossicle::ushort>(value);
  };
  Image image{{rows, columns, ossicle::unfilled}, static_cast<int>(white), colour};
  for (ossicle::ushort3& pixel : image.pixels.write()) {
    pixel.x = sample();
    pixel.y = colour ? sample() : pixel.x;
    pixel.z = colour ? sample() : pixel.x;
  }
  return image;
}

}  // namespace samples
