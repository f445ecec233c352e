#include "tiff_pages.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string_view>

#include "tiff_file.hpp"

namespace laminography {
namespace {

using Convert = void (*)(const std::byte* from, std::size_t count, float* to);

template <class T, bool Inverted = false>
void convert(const std::byte* from, std::size_t count, float* to) {
  for (std::size_t i = 0; i < count; ++i) {
    T sample;
    std::memcpy(&sample, from + i * sizeof(T), sizeof(T));
    if constexpr (Inverted) sample = static_cast<T>(~sample);
    to[i] = static_cast<float>(sample);
  }
}

// The tag's number is 0, so it must be told from a missing one.
bool zero_is_white(const TiffFile& file) {
  std::uint16_t meaning = 0;
  return TIFFGetField(file, TIFFTAG_PHOTOMETRIC, &meaning) && meaning == PHOTOMETRIC_MINISWHITE;
}

bool is_unsigned(const TiffFile& file) {
  const auto format = file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  return format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
}

template <class Unsigned>
Convert integer_converter(const TiffFile& file) {
  if (!is_unsigned(file)) return convert<std::make_signed_t<Unsigned>>;
  return zero_is_white(file) ? convert<Unsigned, true> : convert<Unsigned>;
}

Convert converter(const TiffFile& file) {
  const auto format = file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const auto bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  if (format == SAMPLEFORMAT_IEEEFP) {
    return bits == 32 ? convert<float> : bits == 64 ? convert<double> : nullptr;
  }
  if (format != SAMPLEFORMAT_INT && !is_unsigned(file)) return nullptr;
  if (bits == 8) return integer_converter<std::uint8_t>(file);
  if (bits == 16) return integer_converter<std::uint16_t>(file);
  if (bits == 32) return integer_converter<std::uint32_t>(file);
  return nullptr;
}

/// How a page is stored, by its Orientation.
struct Layout {
  explicit Layout(const TiffFile& file)
      : rows(file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
        columns(file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)) {
    const auto tag = file.field<std::uint16_t>(TIFFTAG_ORIENTATION);
    transposed = tag >= ORIENTATION_LEFTTOP;
    const int corner = transposed ? tag - 4 : tag;  // where the first stored pixel belongs
    from_right = corner == ORIENTATION_TOPRIGHT || corner == ORIENTATION_BOTRIGHT;
    from_bottom = corner == ORIENTATION_BOTRIGHT || corner == ORIENTATION_BOTLEFT;
  }

  std::size_t rows, columns;
  bool transposed, from_right, from_bottom;
};

// libtiff takes a link to the next page that is cut off for the end of the pages.
std::uint64_t end_of_directory(const TiffFile& file) {
  const std::uint64_t offset = TIFFCurrentDirOffset(file);
  const bool big = TIFFIsBigTIFF(file) != 0;
  // Of the count of entries, only the low 16 bits can be set.
  const std::uint64_t low = offset + (big && TIFFIsBigEndian(file) ? 6 : 0);
  std::uint16_t entries = 0;
  if (pread(TIFFFileno(file), &entries, 2, static_cast<off_t>(low)) != 2) return UINT64_MAX;
  if (TIFFIsByteSwapped(file)) TIFFSwabShort(&entries);
  return offset + (big ? 16 + 20 * entries : 6 + 12 * entries);
}

bool lies_within(const TiffFile& file, std::uint64_t size) {
  const std::uint32_t blocks =
      TIFFIsTiled(file) ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file);
  for (std::uint32_t block = 0; block < blocks; ++block) {
    const std::uint64_t offset = TIFFGetStrileOffset(file, block);
    if (offset > size || TIFFGetStrileByteCount(file, block) > size - offset) return false;
  }
  return end_of_directory(file) <= size;
}

std::string_view description_of(const TiffFile& file) {
  const char* text = nullptr;
  return TIFFGetField(file, TIFFTAG_IMAGEDESCRIPTION, &text) ? text : "";
}

/// The number after `key`, or 0. A zero byte must follow the text.
std::size_t number_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  return at == std::string_view::npos ? 0
                                      : std::strtoull(text.data() + at + key.size(), nullptr, 10);
}

// ImageJ, OME and tifffile say only in words that their pages have more than one axis.
void expect_one_series(const TiffFile& file) {
  if (TIFFLastDirectory(file)) return;  // a page that was split off may have kept the words
  const std::string_view words = description_of(file);
  const std::size_t channels =
      std::max(number_after(words, "\nchannels="), number_after(words, " SizeC=\""));
  std::size_t axes = 0;
  for (const char* key :
       {"\nchannels=", "\nslices=", "\nframes=", " SizeC=\"", " SizeZ=\"", " SizeT=\""}) {
    axes += number_after(words, key) > 1 ? 1 : 0;
  }
  if (constexpr std::string_view key = "{\"shape\": ["; words.starts_with(key)) {
    std::size_t long_axes = 0;
    for (std::size_t at = key.size() - 1; at < words.find(']'); at = words.find(',', at + 1)) {
      long_axes += std::strtoull(words.data() + at + 1, nullptr, 10) > 1 ? 1 : 0;
    }
    axes = long_axes - std::min<std::size_t>(long_axes, 2);
  }
  // tifffile labels a plain stack as channels, so many of them alone are no fault.
  file.check(axes < 2 && (channels < 2 || channels > 4),
             (channels > 1 ? "its pages alternate between " + std::to_string(channels) + " channels"
                           : "its pages have more than one axis") +
                 "; save one series as a stack of its own");
}

// ImageJ beyond 4 GiB, and tifffile on request, write a stack as one page and say so only in words.
bool hides_a_stack(const TiffFile& file, std::uint64_t file_size) {
  if (file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) return true;
  // A page that was split off a stack may have kept the words.
  if (file_size / 2 < TIFFScanlineSize64(file) * file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH))
    return false;
  const std::string_view words = TIFFLastDirectory(file) ? description_of(file) : "";
  return number_after(words, "\nimages=") > 1 ||
         words.find("\"truncated\": true") != std::string_view::npos;
}

void check_page(const TiffFile& file, const Page& page, const Page& first,
                std::uint64_t file_size) {
  file.check(lies_within(file, file_size), "the file is cut off in " + page.name());
  file.check(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) == 1 &&
                 file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_MINISBLACK,
             page.name() + " is not greyscale");
  file.check(converter(file) != nullptr,
             page.name() + " holds neither integers of 8, 16 or 32 bits nor floats of 32 or 64");
  file.check(is_unsigned(file) || !zero_is_white(file),
             page.name() +
                 " is marked MinIsWhite, but its numbers have no largest value to stand "
                 "for black; save it as MinIsBlack");
  file.check(page.size() == first.size(), page.name() + " is " + page.size() + " pixels, but " +
                                              first.name() + " of " + first.path + " is " +
                                              first.size());
}

// Decodes only the tiles or strips that hold the rows. A strip is a tile as wide as the page.
void read_stored(const TiffFile& file, const Layout& page, Rows rows, float* to,
                 const std::string& damaged) {
  const bool tiled = TIFFIsTiled(file) != 0;
  const std::size_t width = tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.columns;
  const std::size_t height =
      file.field<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
  const std::size_t pitch = width * file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) / 8;
  const Convert to_floats = converter(file);
  file.check(to_floats && width > 0 && height > 0, damaged);

  std::vector<std::byte> block(std::min(height, page.rows) * pitch);
  const std::size_t end = rows.first + rows.count, across = (page.columns + width - 1) / width;
  for (std::size_t top = rows.first / height * height; top < end; top += height) {
    const std::size_t bottom = std::min(top + height, end);
    const auto bytes = static_cast<tmsize_t>(std::min(height, page.rows - top) * pitch);
    for (std::size_t left = 0; left < page.columns; left += width) {
      const auto index = static_cast<std::uint32_t>(top / height * across + left / width);
      const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
      file.check(decode(file, index, block.data(), bytes) == bytes, damaged);
      for (std::size_t row = std::max(top, rows.first); row < bottom; ++row) {
        to_floats(&block[(row - top) * pitch], std::min(width, page.columns - left),
                  to + (row - rows.first) * page.columns + left);
      }
    }
  }
}

}  // namespace

void list_pages(const std::string& path, std::vector<Page>& pages) {
  const TiffFile file(path, "rm", "cannot read " + path);
  const std::size_t before = pages.size();
  const std::uint64_t file_size = std::filesystem::file_size(path);
  file.check(!hides_a_stack(file, file_size),
             "a stack is packed into one page; save one picture a page or file");
  expect_one_series(file);
  for (std::size_t number = 1;; ++number) {
    const bool thumbnail =
        (file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (!thumbnail) {
      const Layout stored(file);
      pages.push_back({path, number, TIFFCurrentDirOffset(file), stored.rows, stored.columns});
      if (stored.transposed) std::swap(pages.back().rows, pages.back().columns);
      check_page(file, pages.back(), pages.front(), file_size);
    }
    if (TIFFLastDirectory(file)) break;
    file.check(TIFFReadDirectory(file),
               "the file is cut off or damaged after page " + std::to_string(number));
  }
  file.check(pages.size() > before, "it holds only thumbnails");
}

void read_page(const Page& page, Rows rows, float* to) {
  const TiffFile file(page.path, "rmh", "cannot read " + page.path);
  const std::string damaged = page.name() + " is cut off or damaged";
  file.check(TIFFSetSubDirectory(file, page.offset), damaged);
  const Layout stored(file);
  if (!stored.transposed && !stored.from_right && !stored.from_bottom) {
    return read_stored(file, stored, rows, to, damaged);
  }
  Rows needed = stored.transposed ? Rows{0, stored.rows} : rows;
  if (stored.from_bottom) needed.first = stored.rows - needed.first - needed.count;
  std::vector<float> values(needed.count * stored.columns);
  read_stored(file, stored, needed, values.data(), damaged);
  for (std::size_t row = rows.first; row < rows.first + rows.count; ++row) {
    const std::size_t y = stored.from_bottom ? page.rows - 1 - row : row;
    for (std::size_t column = 0; column < page.columns; ++column) {
      const std::size_t x = stored.from_right ? page.columns - 1 - column : column;
      *to++ = values[stored.transposed ? x * stored.columns + y
                                       : (y - needed.first) * stored.columns + x];
    }
  }
}

}  // namespace laminography
