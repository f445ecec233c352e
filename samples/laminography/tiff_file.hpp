#pragma once

#include <tiffio.h>

#include <string>

namespace laminography {

/// An open TIFF file, which keeps libtiff's complaints for an error of ours.
class TiffFile {
 public:
  /// `mode` is libtiff's. An error about the file begins with `subject`.
  TiffFile(const std::string& path, const char* mode, std::string subject);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile() { TIFFClose(tiff_); }

  operator TIFF*() const { return tiff_; }

  /// A field with one number, or its default.
  template <class T>
  T field(ttag_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(tiff_, tag, &value);
    return value;
  }

  /// Throws with libtiff's last complaint unless `fine`.
  void check(bool fine, const std::string& fault) const;

 private:
  TIFF* tiff_ = nullptr;
  std::string subject_, complaint_;
};

}  // namespace laminography
