#include "tiff_output.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "common/files.hpp"

namespace laminography {
namespace {

bool needs_big_tiff(std::size_t pages, std::size_t pixels, std::size_t strips) {
  return pages * (pixels * sizeof(float) + 512 + 8 * strips) > UINT32_MAX;
}

}  // namespace

void plan_tiff(const std::string& path) {
  samples::outputs().plan(path, {"a TIFF file", {".tif", ".tiff", ".btf"}});
}

TiffOutput::TiffOutput(const std::string& path, std::size_t pages, std::size_t rows,
                       std::size_t columns)
    : rows_(rows),
      columns_(columns),
      strip_rows_(std::clamp<std::size_t>((1 << 20) / columns, 1, rows)),
      file_(samples::outputs().stand_in(path),
            needs_big_tiff(pages, rows * columns, rows / strip_rows_) ? "w8" : "w",
            "cannot write " + path) {}

void TiffOutput::append(std::span<const float> page, const std::string& name) {
  const TiffFile& file = file_;
  TIFFSetField(file, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(columns_));
  TIFFSetField(file, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(rows_));
  TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(strip_rows_));
  TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, 1);
  TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 32);
  TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
  TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(file, TIFFTAG_PAGENAME, name.c_str());
  const auto check = [&](bool written) { file.check(written, std::strerror(errno)); };
  for (std::uint32_t strip = 0; !page.empty(); ++strip) {
    const std::span<const float> part = page.first(std::min(page.size(), strip_rows_ * columns_));
    const auto bytes = static_cast<tmsize_t>(part.size_bytes());
    check(TIFFWriteRawStrip(file, strip, const_cast<float*>(part.data()), bytes) == bytes);
    page = page.subspan(part.size());
  }
  check(TIFFWriteDirectory(file));
}

}  // namespace laminography
