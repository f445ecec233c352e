#include "support/pixels.hpp"

#include <ossicle/error.hpp>

#include "support/numbers.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

struct ChannelFacts {
  const char* name;
  Number stored;
  const char* suffix;
};

// In the order of Channel.
constexpr ChannelFacts channels[] = {
    {"f32", Number::f32, "f"},     {"f16", Number::u16, "f"},   {"unorm8", Number::u8, "f"},
    {"unorm16", Number::u16, "f"}, {"snorm8", Number::i8, "f"}, {"snorm16", Number::i16, "f"},
    {"u8", Number::u8, "ui"},      {"u16", Number::u16, "ui"},  {"u32", Number::u32, "ui"},
    {"i8", Number::i8, "i"},       {"i16", Number::i16, "i"},   {"i32", Number::i32, "i"}};

const ChannelFacts& facts(Channel channel) { return channels[static_cast<int>(channel)]; }

}  // namespace

const char* class_name(ImageKind kind) {
  constexpr const char* names[] = {"Image2D", "Image3D", "Image2DArray"};
  return names[static_cast<int>(kind)];
}

std::string to_string(const ImageFormat& format) {
  return text(format.channels, " x ", facts(format.channel).name, format.bgra ? " (BGRA)" : "");
}

Number stored_as(Channel channel) { return facts(channel).stored; }

const Type& pixel_type(const ImageFormat& format) {
  if (format.channels != 1 && format.channels != 2 && format.channels != 4) {
    throw ArgumentError(text("an image has 1, 2 or 4 channels, not ", format.channels));
  }
  const Type* type = with_host_type(stored_as(format.channel), [&]<class T>(T) {
    return format.channels == 1   ? &detail::type_of<T>()
           : format.channels == 2 ? &detail::type_of<Lanes<T, 2>>()
                                  : &detail::type_of<Lanes<T, 4>>();
  });
  if (format.bgra && (format.channels != 4 || type->size != 4)) {
    throw ArgumentError("an image cannot be " + to_string(format) + ": BGRA is for 4 x 8 bits");
  }
  return *type;
}

std::size_t ImageFormat::pixel_bytes() const { return pixel_type(*this).size; }

const char* accessor_suffix(Channel channel) { return facts(channel).suffix; }

}  // namespace ossicle
