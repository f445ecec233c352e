#include "integrity.hpp"

#include <boost/crc.hpp>

#include <cstddef>
#include <stdexcept>

namespace samples {
namespace {

/// Removes the first `count` bytes and returns them.
std::string_view take(std::string_view& rest, std::size_t count) {
  if (count > rest.size()) throw std::runtime_error("the file is cut off");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

std::size_t take_big_endian(std::string_view& rest, std::size_t count) {
  std::size_t number = 0;
  for (const char byte : take(rest, count)) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

}  // namespace

void require_whole_png(std::string_view file) {
  take(file, 8);
  for (;;) {
    const std::size_t length = take_big_endian(file, 4);
    const std::string_view chunk = take(file, 4 + length);
    boost::crc_32_type crc;
    crc.process_bytes(chunk.data(), chunk.size());
    // A chunk whose name starts in lower case does not affect the pixels.
    const bool critical = (chunk[0] & 0x20) == 0;
    if (take_big_endian(file, 4) != crc.checksum() && critical) {
      throw std::runtime_error("the file is damaged: a checksum is wrong");
    }
    if (chunk.starts_with("IEND")) return;
  }
}

void require_whole_jpeg(std::string_view file) {
  constexpr std::size_t first_restart = 0xd0;
  constexpr std::size_t end_of_image = 0xd9;
  // Segments are skipped by their length, since a thumbnail in one has an end marker of its own.
  for (;;) {
    take(file, file.find('\xff'));
    take(file, file.find_first_not_of('\xff'));
    const std::size_t marker = take_big_endian(file, 1);
    if (marker == end_of_image) return;
    if (marker <= 1 || (marker >= first_restart && marker < end_of_image)) continue;
    const std::size_t length = take_big_endian(file, 2);
    if (length < 2) throw std::runtime_error("the file is damaged: a segment has no length");
    take(file, length - 2);
  }
}

}  // namespace samples
