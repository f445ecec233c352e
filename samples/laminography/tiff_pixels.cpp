#include "tiff_pixels.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

#include <ossicle/half.hpp>

namespace laminography {
namespace {

template <class T, bool Inverted = false>
void convert(const std::byte* from, std::size_t count, float* to) {
  for (std::size_t i = 0; i < count; ++i) {
    T sample;
    std::memcpy(&sample, from + i * sizeof(T), sizeof(T));
    if constexpr (Inverted) sample = static_cast<T>(~sample);
    to[i] = static_cast<float>(sample);
  }
}

template <class Unsigned>
Convert integer_converter(const TiffFile& file) {
  if (!is_unsigned(file)) return convert<std::make_signed_t<Unsigned>>;
  return zero_is_white(file) ? convert<Unsigned, true> : convert<Unsigned>;
}

/// Integers that follow each other without gaps, each with its highest bit first.
struct Unpack {
  int bits;
  bool is_signed, inverted;
  /// libtiff has put the bytes of 24 bits into the host's order.
  bool low_byte_first;

  void operator()(const std::byte* from, std::size_t count, float* to) const {
    const std::int64_t range = std::int64_t{1} << bits;
    std::uint64_t window = 0;
    for (int held = 0; count > 0; --count) {
      for (; held < bits; held += 8) window = window << 8 | std::to_integer<unsigned>(*from++);
      held -= bits;
      auto value = static_cast<std::int64_t>(window >> held) & (range - 1);
      if (low_byte_first) value = (value & 0xff) << 16 | (value & 0xff00) | value >> 16;
      if (inverted) value = range - 1 - value;
      *to++ = static_cast<float>(is_signed && value >= range / 2 ? value - range : value);
    }
  }
};

}  // namespace

// The tag's number is 0, so it must be told from a missing one.
bool zero_is_white(const TiffFile& file) {
  std::uint16_t meaning = 0;
  return TIFFGetField(file, TIFFTAG_PHOTOMETRIC, &meaning) && meaning == PHOTOMETRIC_MINISWHITE;
}

bool is_unsigned(const TiffFile& file) {
  const auto format = file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  return format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
}

Convert converter(const TiffFile& file) {
  const auto format = file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const auto bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  if (format == SAMPLEFORMAT_IEEEFP) {
    if (bits == 16) return convert<ossicle::Half>;
    return bits == 32 ? convert<float> : bits == 64 ? convert<double> : nullptr;
  }
  if ((format != SAMPLEFORMAT_INT && !is_unsigned(file)) || bits == 0 || bits > 32) return nullptr;
  if (bits == 8) return integer_converter<std::uint8_t>(file);
  if (bits == 16) return integer_converter<std::uint16_t>(file);
  if (bits == 32) return integer_converter<std::uint32_t>(file);
  return Unpack{bits, !is_unsigned(file), zero_is_white(file),
                bits == 24 && std::endian::native == std::endian::little};
}

}  // namespace laminography
