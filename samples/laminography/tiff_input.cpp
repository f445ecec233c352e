#include "tiff_input.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <span>
#include <thread>

#include "tiff_file.hpp"

namespace laminography {
namespace {

struct Page {
  std::string path;
  std::size_t number;
  std::uint64_t offset;
  std::size_t rows, columns;

  std::string name() const { return "page " + std::to_string(number); }
  std::string size() const { return std::to_string(columns) + " x " + std::to_string(rows); }
};

using Convert = void (*)(const std::byte* from, std::size_t count, float* to);

template <class T>
void convert(const std::byte* from, std::size_t count, float* to) {
  for (std::size_t i = 0; i < count; ++i) {
    T sample;
    std::memcpy(&sample, from + i * sizeof(T), sizeof(T));
    const auto value = static_cast<float>(sample);
    to[i] = std::is_integral_v<T> || std::isfinite(value) ? value : 0;
  }
}

Convert converter(const TiffFile& file) {
  const auto format = file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const auto bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  if (format == SAMPLEFORMAT_IEEEFP) {
    return bits == 32 ? convert<float> : bits == 64 ? convert<double> : nullptr;
  }
  const bool sign = format == SAMPLEFORMAT_INT;
  if (!sign && format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) return nullptr;
  if (bits == 8) return sign ? convert<std::int8_t> : convert<std::uint8_t>;
  if (bits == 16) return sign ? convert<std::int16_t> : convert<std::uint16_t>;
  if (bits == 32) return sign ? convert<std::int32_t> : convert<std::uint32_t>;
  return nullptr;
}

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

// ImageJ beyond 4 GiB, and tifffile on request, write a stack as one page and say so only in words.
bool hides_a_stack(const TiffFile& file, std::uint64_t file_size) {
  if (file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) return true;
  // A page that was split off a stack may have kept the words.
  if (file_size / 2 < TIFFScanlineSize64(file) * file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH))
    return false;
  const char* text = nullptr;
  if (!TIFFLastDirectory(file) || !TIFFGetField(file, TIFFTAG_IMAGEDESCRIPTION, &text))
    return false;
  const char* images = std::strstr(text, "\nimages=");
  return (images && std::strtoull(images + 8, nullptr, 10) > 1) ||
         std::strstr(text, "\"truncated\": true");
}

void check_page(const TiffFile& file, const Page& page, const Page& first,
                std::uint64_t file_size) {
  file.check(lies_within(file, file_size), "the file is cut off in " + page.name());
  file.check(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) == 1 &&
                 file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_MINISBLACK,
             page.name() + " is not greyscale");
  file.check(converter(file) != nullptr,
             page.name() + " holds neither integers of 8, 16 or 32 bits nor floats of 32 or 64");
  file.check(page.size() == first.size(), page.name() + " is " + page.size() + " pixels, but " +
                                              first.name() + " of " + first.path + " is " +
                                              first.size());
}

void list_pages(const std::string& path, std::vector<Page>& pages) {
  const TiffFile file(path, "rm", "cannot read " + path);
  const std::size_t before = pages.size();
  const std::uint64_t file_size = std::filesystem::file_size(path);
  file.check(!hides_a_stack(file, file_size),
             "a stack is packed into one page; save one picture a page or file");
  for (std::size_t number = 1;; ++number) {
    const bool thumbnail =
        (file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (!thumbnail) {
      pages.push_back({path, number, TIFFCurrentDirOffset(file),
                       file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                       file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)});
      check_page(file, pages.back(), pages.front(), file_size);
    }
    if (TIFFLastDirectory(file)) break;
    file.check(TIFFReadDirectory(file),
               "the file is cut off or damaged after page " + std::to_string(number));
  }
  file.check(pages.size() > before, "it holds only thumbnails");
}

// Decodes only the tiles or strips that hold the rows. A strip is a tile as wide as the page.
void read_page(const Page& page, Rows rows, float* to) {
  const TiffFile file(page.path, "rmh", "cannot read " + page.path);
  const std::string damaged = page.name() + " is cut off or damaged";
  file.check(TIFFSetSubDirectory(file, page.offset), damaged);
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

ossicle::Matrix<float> read_pages(std::span<const Page> pages, Rows rows) {
  ossicle::Matrix<float> batch(pages.size() * rows.count, pages[0].columns, ossicle::unfilled);
  float* const pixels = batch.write().data();
  const std::size_t threads =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, pages.size());
  std::vector<std::future<void>> readers(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    readers[thread] = std::async(std::launch::async, [=] {
      for (std::size_t i = thread; i < pages.size(); i += threads) {
        read_page(pages[i], rows, pixels + i * rows.count * pages[i].columns);
      }
    });
  }
  for (std::future<void>& reader : readers) reader.get();
  return batch;
}

}  // namespace

Projections open_tiffs(const Files& files) {
  const auto pages = std::make_shared<std::vector<Page>>();
  for (const std::string& path : files) list_pages(path, *pages);
  return {pages->size(), pages->front().rows, pages->front().columns,
          [pages](std::size_t first, std::size_t count, Rows rows) {
            return std::async(std::launch::async, [=] {
              return read_pages(std::span(*pages).subspan(first, count), rows);
            });
          }};
}

}  // namespace laminography
