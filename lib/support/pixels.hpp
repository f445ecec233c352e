#pragma once

#include <string>

#include <ossicle/detail/shape.hpp>
#include <ossicle/image_format.hpp>

#include "support/types.hpp"

namespace ossicle {

using detail::ImageForm;
using detail::ImageKind;

struct ImageLayout : ImageForm {
  detail::Shape shape;

  bool operator==(const ImageLayout&) const = default;
};

/// `Image2D`, `Image3D` or `Image2DArray`.
const char* class_name(ImageKind kind);

/// Such as "4 x unorm8".
std::string to_string(const ImageFormat& format);

/// How the host holds one channel.
Number stored_as(Channel channel);

/// How the host holds a pixel. Throws ArgumentError for a format that OpenCL does not have.
const Type& pixel_type(const ImageFormat& format);

/// What follows `read_image` and `write_image` for this channel type: `f`, `ui` or `i`.
const char* accessor_suffix(Channel channel);

}  // namespace ossicle
