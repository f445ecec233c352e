#pragma once

#include <cstddef>
#include <cstdint>

#include <ossicle/detail/export.hpp>

namespace ossicle {

/// How an image stores one channel of a pixel. A function sees floats up to `snorm16`: `unorm`
/// integers stand for 0 to 1, and `snorm` ones for -1 to 1. The others stay integers.
enum class Channel : std::uint8_t {
  f32,
  f16,
  unorm8,
  unorm16,
  snorm8,
  snorm16,
  u8,
  u16,
  u32,
  i8,
  i16,
  i32,
};

/// How the pixels of an image are stored.
struct ImageFormat {
  Channel channel = Channel::f32;
  /// 1, 2 or 4. A function reads 0 for a missing colour and 1 for a missing alpha.
  int channels = 1;
  /// Four 8-bit channels are stored with blue first. A function still sees red first.
  bool bgra = false;

  OSSICLE_API std::size_t pixel_bytes() const;
  bool operator==(const ImageFormat&) const = default;
};

/// An extra argument for a `sampler_t` parameter: `Sampler{Sampler::linear, Sampler::zero}`.
struct Sampler {
  enum Filter : std::uint8_t { nearest, linear };
  /// What lies outside the image. `wrap` and `mirror` need normalized coordinates, and `none` is
  /// for a function that never reads there.
  enum Border : std::uint8_t { clamp, zero, wrap, mirror, none };

  Filter filter = nearest;
  Border border = clamp;
  /// Coordinates run from 0 to 1, not to the number of pixels.
  bool normalized = false;

  bool operator==(const Sampler&) const = default;
};

namespace detail {

enum class ImageKind : std::uint8_t { flat, solid, layered };

/// All that sets an image apart from a container of its shape.
struct ImageForm {
  ImageKind kind = ImageKind::flat;
  ImageFormat format;

  bool operator==(const ImageForm&) const = default;
};

}  // namespace detail
}  // namespace ossicle
