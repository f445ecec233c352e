#include "tiff_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace laminography {
namespace {

int keep(TIFF* /*tiff*/, void* complaint, const char* /*module*/, const char* format,
         va_list values) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, values);
  if (complaint) *static_cast<std::string*>(complaint) = text.data();
  return 1;
}

}  // namespace

TiffFile::TiffFile(const std::string& path, const char* mode, std::string subject)
    : subject_(std::move(subject)) {
  const int descriptor = open(path.c_str(), (mode[0] == 'r' ? O_RDONLY : O_RDWR) | O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), subject_);
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, keep, &complaint_);
  TIFFOpenOptionsSetWarningHandlerExtR(options, keep, nullptr);  // cameras have tags of their own
  tiff_ = TIFFFdOpenExt(descriptor, "TIFF", mode, options);
  TIFFOpenOptionsFree(options);
  if (!tiff_) close(descriptor);
  check(tiff_ != nullptr, mode[0] == 'r' ? "it is cut off, damaged or not a TIFF file" : "no room");
}

void TiffFile::check(bool fine, const std::string& fault) const {
  if (fine) return;
  throw std::runtime_error(subject_ + ": " + fault +
                           (complaint_.empty() ? "" : " (" + complaint_ + ")"));
}

}  // namespace laminography
