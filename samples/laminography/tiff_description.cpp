#include "tiff_description.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace laminography {
namespace {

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

/// tifffile's extents above 1, without the last two, which are a picture's.
std::vector<std::size_t> outer_extents(std::string_view words) {
  constexpr std::string_view key = "{\"shape\": [";
  std::vector<std::size_t> extents;
  if (!words.starts_with(key)) return extents;
  for (std::size_t at = key.size() - 1; at < words.find(']'); at = words.find(',', at + 1)) {
    const std::size_t extent = std::strtoull(words.data() + at + 1, nullptr, 10);
    if (extent > 1) extents.push_back(extent);
  }
  extents.resize(extents.size() - std::min<std::size_t>(extents.size(), 2));
  return extents;
}

}  // namespace

std::size_t pictures_in_first_page(const TiffFile& file) {
  // A page that was split off a stack may have kept the words.
  const std::uint64_t page =
      TIFFScanlineSize64(file) * file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  if (!TIFFLastDirectory(file) || TIFFGetSizeProc(file)(TIFFClientdata(file)) / 2 < page) return 1;
  const std::string_view words = description_of(file);
  if (words.find("\"truncated\": true") == std::string_view::npos) {
    return std::max<std::size_t>(number_after(words, "\nimages="), 1);
  }
  const std::vector<std::size_t> extents = outer_extents(words);
  return extents.empty() ? 1 : extents[0];
}

void expect_one_series(const TiffFile& file) {
  const std::string_view words = description_of(file);
  const std::size_t channels =
      std::max(number_after(words, "\nchannels="), number_after(words, " SizeC=\""));
  std::size_t axes = outer_extents(words).size();
  for (const char* key :
       {"\nchannels=", "\nslices=", "\nframes=", " SizeC=\"", " SizeZ=\"", " SizeT=\""}) {
    axes += number_after(words, key) > 1 ? 1 : 0;
  }
  // tifffile labels a plain stack as channels, so many of them alone are no fault.
  file.check(axes < 2 && (channels < 2 || channels > 4),
             (channels > 1 ? "its pages alternate between " + std::to_string(channels) + " channels"
                           : "its pages have more than one axis") +
                 "; save one series as a stack of its own");
}

}  // namespace laminography
