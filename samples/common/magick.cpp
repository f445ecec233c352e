#include "magick.hpp"

#include <magick/api.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string_view>

namespace samples::magick {
namespace {

using Images = std::unique_ptr<Image, void (*)(Image*)>;

/// The settings of some calls, and what went wrong in them.
class Session {
 public:
  Session() {
    InitializeMagickEx(nullptr, MAGICK_OPT_NO_SIGNAL_HANDER, nullptr);
    GetExceptionInfo(&problem);
    settings = CloneImageInfo(nullptr);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    DestroyImageInfo(settings);
    DestroyExceptionInfo(&problem);
  }

  /// A JPEG file that is cut off draws only a warning, and its missing part is made up.
  void check(bool fine, const char* what) const {
    if (fine && problem.severity < ErrorException && problem.severity != CorruptImageWarning)
      return;
    throw std::runtime_error(problem.reason ? std::string(what) + ": " + problem.reason : what);
  }

  Images owned(Image* made, const char* what) const {
    Images images(made, DestroyImageList);
    check(made != nullptr, what);
    return images;
  }

  ImageInfo* settings;
  ExceptionInfo problem;
};

/// For some other formats, the library would start programs or open further files.
std::string format_of(std::string_view file, Session& session) {
  std::array<char, MaxTextExtent> name{};
  GetMagickFileFormat(reinterpret_cast<const unsigned char*>(file.data()), file.size(), name.data(),
                      name.size(), &session.problem);
  for (const char* known : {"PNG", "JPEG", "TIFF", "BIGTIFF", "PBM", "PGM", "PPM", "PAM"}) {
    if (name.data() == std::string_view(known)) return known;
  }
  throw std::runtime_error("not a PNG, JPEG, TIFF or Netpbm file");
}

/// The library scales a PGM or PPM file's values and forgets their white. So this returns that, and
/// puts the largest one in its place, which leaves the values as they are.
int take_white(std::string& file) {
#define GAP "([[:space:]]|#[^\r\n]*[\r\n])+"
  regex_t header;
  regcomp(&header, "^P." GAP "([0-9]+)" GAP "([0-9]+)" GAP "([0-9]{1,5})[[:space:]#]",
          REG_EXTENDED);
#undef GAP
  std::array<regmatch_t, 7> parts{};
  const bool found = regexec(&header, file.c_str(), parts.size(), parts.data(), 0) == 0;
  regfree(&header);
  const auto part = [&](int k) {
    return file.substr(parts[k].rm_so, parts[k].rm_eo - parts[k].rm_so);
  };
  const int white = found ? std::stoi(part(6)) : 0;
  if (white < 1 || white > 65535) throw std::runtime_error("the header is cut off or damaged");

  const std::string_view rest = std::string_view(file).substr(parts[6].rm_eo);
  if (file[1] > '3' && (rest.starts_with("\r\n") || rest.starts_with('#'))) {
    throw std::runtime_error(
        "the header ends in a Windows line end or a comment, so it is unclear where the pixels "
        "begin. Write the file in binary mode, with one line feed before the pixels");
  }
  const std::string size = ' ' + part(2) + ' ' + part(4);
  file.replace(2, parts[6].rm_eo - 2, size + (white > 255 ? " 65535" : " 255"));
  return white;
}

/// The library skips signs and letters among numbers in text, and wants a line end after the last.
void check_plain_numbers(std::string& file) {
  file += '\n';
  for (std::size_t at = 2; at < file.size(); at = file.find_first_of("\r\n", at)) {
    at = file.find_first_not_of("0123456789 \t\r\n\v\f", at);
    if (at == std::string::npos || file[at] == '#') continue;
    throw std::runtime_error("the file is damaged: a value is not a whole number from 0 on");
  }
}

}  // namespace

Picture decode(std::string file) {
  if (file.empty()) throw std::runtime_error("the file is empty");
  Session session;
  const std::string format = format_of(file, session);
  const int declared = format == "PGM" || format == "PPM" ? take_white(file) : 0;
  if (file.starts_with("P2") || file.starts_with("P3")) check_plain_numbers(file);

  const char* damaged = "the file is cut off or damaged";
  std::snprintf(session.settings->magick, MaxTextExtent, "%s", format.c_str());
  Images image = session.owned(
      BlobToImage(session.settings, file.data(), file.size(), &session.problem), damaged);
  // A smaller picture after the first is its thumbnail.
  if (image->next != nullptr && image->next->columns >= image->columns) {
    throw std::runtime_error("it holds " + std::to_string(GetImageListLength(image.get())) +
                             " pictures; save the one that is meant as a file of its own");
  }
  const unsigned depth = std::clamp(image->depth, 8U, 16U);
  session.check(TransformColorspace(image.get(), RGBColorspace) == MagickPass, damaged);
  image =
      session.owned(AutoOrientImage(image.get(), image->orientation, &session.problem), damaged);

  Picture picture{image->rows, image->columns, (1 << depth) - 1, {}, {}};
  picture.rgb.resize(3 * picture.rows * picture.columns);
  session.check(DispatchImage(image.get(), 0, 0, image->columns, image->rows, "RGB", ShortPixel,
                              picture.rgb.data(), &session.problem) == MagickPass,
                damaged);
  if (image->matte != 0) {
    picture.alpha.resize(picture.rows * picture.columns);
    session.check(DispatchImage(image.get(), 0, 0, image->columns, image->rows, "A", CharPixel,
                                picture.alpha.data(), &session.problem) == MagickPass,
                  damaged);
  }
  for (std::uint16_t& value : picture.rgb)
    value = (value * std::uint64_t(picture.white) + 32767) / 65535;
  if (declared > 0) picture.white = declared;
  if (std::ranges::any_of(picture.rgb, [&](int value) { return value > picture.white; })) {
    throw std::runtime_error("the file is damaged: a value is above white");
  }
  return picture;
}

std::string encode_png(const Bytes& pixels) {
  Session session;
  const char* failed = "the image cannot be encoded";
  const Images image =
      session.owned(ConstituteImage(pixels.columns, pixels.rows, pixels.colour ? "RGBP" : "I",
                                    CharPixel, pixels.first, &session.problem),
                    failed);
  std::snprintf(image->magick, MaxTextExtent, "PNG");
  image->depth = 8;
  session.settings->type = pixels.colour ? TrueColorType : GrayscaleType;
  std::size_t size = 0;
  const std::unique_ptr<void, void (*)(void*)> file(
      ImageToBlob(session.settings, image.get(), &size, &session.problem), MagickFree);
  session.check(file != nullptr, failed);
  return {static_cast<const char*>(file.get()), size};
}

}  // namespace samples::magick
