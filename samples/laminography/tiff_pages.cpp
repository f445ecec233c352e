#include "tiff_pages.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>

#include "common/files.hpp"
#include "tiff_description.hpp"
#include "tiff_pixels.hpp"

namespace laminography {
namespace {

struct Page {
  std::string path, name;
  /// Of its directory.
  std::uint64_t offset;
  /// In a stack that is packed into one page: the bytes from the first picture to this one.
  std::uint64_t shift = 0;
};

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

  std::size_t upright_rows() const { return transposed ? columns : rows; }
  std::size_t upright_columns() const { return transposed ? rows : columns; }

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

void check_page(const TiffFile& file, const Picture& page, const Picture& first,
                std::uint64_t file_size) {
  file.check(lies_within(file, file_size), "the file is cut off in " + page.name);
  file.check(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) == 1 &&
                 file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_MINISBLACK,
             page.name + " is not greyscale");
  file.check(file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) < 2,
             page.name + " is a volume; save one picture a page or file");
  file.check(converter(file) != nullptr,
             page.name + " holds neither integers of up to 32 bits nor floats of 16, 32 or 64");
  file.check(is_unsigned(file) || !zero_is_white(file),
             page.name +
                 " is marked MinIsWhite, but its numbers have no largest value to stand "
                 "for black; save it as MinIsBlack");
  file.check(page.size() == first.size(), page.name + " is " + page.size() + " pixels, but " +
                                              first.name + " of " + first.path + " is " +
                                              first.size());
}

bool decode(const TiffFile& file, std::uint32_t block, std::uint64_t shift, std::byte* to,
            tmsize_t bytes) {
  if (shift == 0)
    return (TIFFIsTiled(file) ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file, block, to,
                                                                            bytes) == bytes;
  std::vector<std::byte> stored(static_cast<std::size_t>(bytes));
  const auto place = static_cast<off_t>(TIFFGetStrileOffset(file, block) + shift);
  return pread(TIFFFileno(file), stored.data(), stored.size(), place) == bytes &&
         TIFFReadFromUserBuffer(file, block, stored.data(), bytes, to, bytes);
}

// Decodes only the tiles or strips that hold the rows. A strip is a tile as wide as the page.
void read_stored(const TiffFile& file, const Layout& page, std::uint64_t shift, Rows rows,
                 float* to, const std::string& damaged) {
  const bool tiled = TIFFIsTiled(file) != 0;
  const std::size_t width = tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.columns;
  const std::size_t height =
      file.field<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
  const std::size_t pitch = (width * file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) + 7) / 8;
  const Convert to_floats = converter(file);
  file.check(to_floats && width > 0 && height > 0, damaged);

  std::vector<std::byte> block(std::min(height, page.rows) * pitch);
  const std::size_t end = rows.first + rows.count, across = (page.columns + width - 1) / width;
  for (std::size_t top = rows.first / height * height; top < end; top += height) {
    const std::size_t bottom = std::min(top + height, end);
    const auto bytes = static_cast<tmsize_t>(std::min(height, page.rows - top) * pitch);
    for (std::size_t left = 0; left < page.columns; left += width) {
      const auto index = static_cast<std::uint32_t>(top / height * across + left / width);
      file.check(decode(file, index, shift, block.data(), bytes), damaged);
      for (std::size_t row = std::max(top, rows.first); row < bottom; ++row) {
        to_floats(&block[(row - top) * pitch], std::min(width, page.columns - left),
                  to + (row - rows.first) * page.columns + left);
      }
    }
  }
}

void read_page(const Page& page, Rows rows, float* to) {
  const TiffFile file(page.path, "rmh", "cannot read " + page.path);
  const std::string damaged = page.name + " is cut off or damaged";
  file.check(TIFFSetSubDirectory(file, page.offset), damaged);
  const Layout stored(file);
  if (!stored.transposed && !stored.from_right && !stored.from_bottom) {
    return read_stored(file, stored, page.shift, rows, to, damaged);
  }
  Rows needed = stored.transposed ? Rows{0, stored.rows} : rows;
  if (stored.from_bottom) needed.first = stored.rows - needed.first - needed.count;
  std::vector<float> values(needed.count * stored.columns);
  read_stored(file, stored, page.shift, needed, values.data(), damaged);
  for (std::size_t row = rows.first; row < rows.first + rows.count; ++row) {
    const std::size_t y = stored.from_bottom ? stored.upright_rows() - 1 - row : row;
    for (std::size_t column = 0; column < stored.upright_columns(); ++column) {
      const std::size_t x = stored.from_right ? stored.upright_columns() - 1 - column : column;
      *to++ = values[stored.transposed ? x * stored.columns + y
                                       : (y - needed.first) * stored.columns + x];
    }
  }
}

Picture picture_of(const TiffFile& file, const Page& page) {
  const Layout stored(file);
  return {page.path, page.name, stored.upright_rows(), stored.upright_columns(),
          [page](Rows rows, float* to) { read_page(page, rows, to); }};
}

/// The pictures that follow the first in its page.
void list_packed(const TiffFile& file, Page page, std::size_t count, std::uint64_t file_size,
                 Pictures& pictures) {
  file.check(
      !TIFFIsTiled(file) && file.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE,
      "a stack is packed into one page, which is tiled or compressed; save one picture a page");
  const std::uint64_t bytes = TIFFScanlineSize64(file) * Layout(file).rows;
  const std::uint64_t whole = (file_size - TIFFGetStrileOffset(file, 0)) / bytes;
  file.check(count <= whole, "the file is cut off in picture " + std::to_string(whole + 1) +
                                 " of " + std::to_string(count));
  for (std::size_t n = 1; n < count; ++n) {
    page.name = "picture " + std::to_string(n + 1);
    page.shift = n * bytes;
    pictures.push_back(picture_of(file, page));
  }
}

void list_pages(const std::string& path, Pictures& pictures) {
  const TiffFile file(path, "rm", "cannot read " + path);
  const std::size_t before = pictures.size(), packed = pictures_in_first_page(file);
  const std::uint64_t file_size = std::filesystem::file_size(path);
  if (packed > 1 || !TIFFLastDirectory(file)) expect_one_series(file);
  for (std::size_t number = 1;; ++number) {
    const bool thumbnail =
        (file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (!thumbnail) {
      const Page page{path, "page " + std::to_string(number), TIFFCurrentDirOffset(file)};
      pictures.push_back(picture_of(file, page));
      check_page(file, pictures.back(), pictures.front(), file_size);
      if (packed > 1) list_packed(file, page, packed, file_size, pictures);
    }
    if (TIFFLastDirectory(file)) break;
    file.check(TIFFReadDirectory(file),
               "the file is cut off or damaged after page " + std::to_string(number));
  }
  file.check(pictures.size() > before, "it holds only thumbnails");
}

}  // namespace

Pictures tiff_pages(const Files& files) {
  Pictures pictures;
  for (const std::string& path : files) {
    samples::outputs().protect(path);
    list_pages(path, pictures);
  }
  return pictures;
}

}  // namespace laminography
