#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <ranges>
#include <vector>

#include <ossicle/detail/argument.hpp>
#include <ossicle/image_format.hpp>

struct _cl_mem;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace ossicle {

class Image;
namespace detail {
/// See interop.hpp.
OSSICLE_API void adopt_image(Image& image, _cl_mem* object);
}  // namespace detail

/// What Image2D, Image3D and Image2DArray have in common: pixels that a function reads through the
/// device's texture units, or writes when they are passed as `out(image)`. Like a container, an
/// image is a value that belongs to no context and follows the work from device to device.
///
/// Pixels come and go row by row, as they are stored: `uchar4` for four `unorm8` channels, and the
/// bits in a `ushort` for `f16`. A struct of the same size will do too.
class OSSICLE_API Image {
 public:
  Image(const Image& other);
  Image(Image&& other) noexcept = default;
  Image& operator=(const Image& other) { return *this = Image(other); }
  /// An adopted or exported image gets the pixels, which must have its size and format.
  Image& operator=(Image&& other);  // NOLINT(performance-noexcept-move-constructor)
  ~Image() = default;

  const ImageFormat& format() const { return form_.format; }
  std::size_t rows() const { return array_.shape().rows; }
  std::size_t columns() const { return array_.shape().columns; }
  /// The number of pixels.
  std::size_t size() const { return array_.shape().size(); }
  bool empty() const { return size() == 0; }

  /// Move all pixels from or to the host's memory, which holds whole pixels or single channels.
  template <std::ranges::contiguous_range Range>
  void upload(const Range& pixels) {
    upload(detail::type_of<std::ranges::range_value_t<Range>>(), std::ranges::data(pixels),
           std::ranges::size(pixels));
  }
  template <std::ranges::contiguous_range Range>
  void download(Range&& pixels) const {
    download(detail::type_of<std::ranges::range_value_t<Range>>(), std::ranges::data(pixels),
             std::ranges::size(pixels));
  }
  template <class T>
  std::vector<T> download() const {
    std::vector<T> pixels(size() * format().pixel_bytes() / sizeof(T));
    download(pixels);
    return pixels;
  }

  friend detail::Argument as_argument(const Image& image) {
    detail::Argument argument = detail::reading(image.array_);
    argument.kind = detail::Argument::Kind::image;
    argument.value = &image.form_;
    return argument;
  }
  friend detail::Argument as_written_argument(Image& image) {
    detail::Argument argument = as_argument(image);
    argument.target = &image.array_;
    argument.written = true;
    return argument;
  }

 protected:
  Image(detail::ImageForm form, detail::Shape shape, bool zeroed);
  /// A copy of a container. Without a channel type, it takes that of the elements.
  Image(detail::ImageKind kind, const detail::Array& elements, std::optional<Channel> channel);

  const detail::Shape& shape() const { return array_.shape(); }

  /// Of all pixels, or of one plane.
  void take(const detail::Array& elements, std::optional<std::size_t> plane = std::nullopt);
  void give(detail::Array& elements, std::optional<std::size_t> plane = std::nullopt) const;

 private:
  friend void detail::adopt_image(Image& image, _cl_mem* object);

  void upload(const detail::Type& type, const void* values, std::size_t count);
  void download(const detail::Type& type, void* values, std::size_t count) const;

  detail::ImageForm form_;
  detail::Array array_;
};

/// For an `image2d_t` parameter, whose x is the column. It starts as zeros.
class Image2D : public Image {
 public:
  static constexpr detail::ImageKind kind = detail::ImageKind::flat;

  Image2D() : Image2D(0, 0) {}
  Image2D(std::size_t rows, std::size_t columns, ImageFormat format = {})
      : Image({kind, format}, {2, 1, rows, columns}, true) {}
  Image2D(std::size_t rows, std::size_t columns, ImageFormat format, Unfilled /*tag*/)
      : Image({kind, format}, {2, 1, rows, columns}, false) {}
  /// Integers stay integers, unless `channel` makes them normalized ones or halves.
  template <class T>
  explicit Image2D(const Container<T, 2>& matrix, std::optional<Channel> channel = std::nullopt)
      : Image(kind, array_of(matrix), channel) {}

  /// Both copy on the device that has the elements. `copy_from` needs the image's size; `copy_to`
  /// resizes its target.
  template <class T>
  void copy_from(const Container<T, 2>& matrix) {
    take(array_of(matrix));
  }
  template <class T>
  void copy_to(Container<T, 2>& matrix) const {
    give(array_of(matrix));
  }
  template <class T>
  void copy_to(Slice<T, 2>&& rows) const {
    give(array_of(rows));
  }
};

/// See Image3D and Image2DArray. The members are like those of Image2D.
template <detail::ImageKind Kind>
class ImageStack : public Image {
 public:
  static constexpr detail::ImageKind kind = Kind;

  ImageStack() : ImageStack(0, 0, 0) {}
  ImageStack(std::size_t planes, std::size_t rows, std::size_t columns, ImageFormat format = {})
      : Image({kind, format}, {3, planes, rows, columns}, true) {}
  ImageStack(std::size_t planes, std::size_t rows, std::size_t columns, ImageFormat format,
             Unfilled /*tag*/)
      : Image({kind, format}, {3, planes, rows, columns}, false) {}
  template <class T>
  explicit ImageStack(const Container<T, 3>& volume, std::optional<Channel> channel = std::nullopt)
      : Image(kind, array_of(volume), channel) {}

  /// Two names for the same number.
  std::size_t planes() const { return shape().planes; }
  std::size_t layers() const { return shape().planes; }

  template <class T>
  void copy_from(const Container<T, 3>& volume) {
    take(array_of(volume));
  }
  template <class T>
  void copy_to(Container<T, 3>& volume) const {
    give(array_of(volume));
  }
  template <class T>
  void copy_to(Slice<T, 3>&& planes) const {
    give(array_of(planes));
  }

  /// Move one plane, and leave the others where they are.
  template <class T>
  void copy_from(const Container<T, 2>& matrix, std::size_t plane) {
    take(array_of(matrix), plane);
  }
  template <class T>
  void copy_to(Container<T, 2>& matrix, std::size_t plane) const {
    give(array_of(matrix), plane);
  }
  template <class T>
  void copy_to(Slice<T, 2>&& rows, std::size_t plane) const {
    give(array_of(rows), plane);
  }
};

/// For an `image3d_t` parameter, whose z is the plane.
using Image3D = ImageStack<detail::ImageKind::solid>;
/// For an `image2d_array_t` parameter, whose z is the layer. A sampler never blends layers.
using Image2DArray = ImageStack<detail::ImageKind::layered>;

template <std::derived_from<Image> I>
detail::Argument as_argument(const Out<I>& image) {
  return as_written_argument(image.container());
}

template <std::derived_from<Image> I>
detail::Argument as_argument(const OutIf<I>& image) {
  return image.written ? as_written_argument(image.container) : as_argument(image.container);
}

inline detail::Argument as_argument(const Sampler& sampler) {
  return {.kind = detail::Argument::Kind::sampler, .value = &sampler};
}

}  // namespace ossicle
