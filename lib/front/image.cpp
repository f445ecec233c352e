#include <ossicle/image.hpp>

#include <cstring>

#include "runtime/process.hpp"
#include "schedule/compute.hpp"
#include "schedule/showing.hpp"
#include "schedule/submit.hpp"
#include "support/pixels.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

using detail::Array;
using detail::ArrayAccess;
using detail::Shape;
using graph::Value;
using runtime::Lock;
using storage::Access;
using storage::Storage;

template <class... Parts>
[[noreturn]] void refuse(ImageKind kind, const Parts&... parts) {
  throw ArgumentError(text(class_name(kind), ": ", parts...));
}

ImageFormat format_for(ImageKind kind, const Type& element, std::optional<Channel> channel) {
  if (channel && !is_built_in(element)) {
    return {*channel, static_cast<int>(element.size / ImageFormat{*channel}.pixel_bytes())};
  }
  if (is_half(element)) return {channel.value_or(Channel::f16), static_cast<int>(element.count)};
  for (const Channel plain : {Channel::f32, Channel::u8, Channel::u16, Channel::u32, Channel::i8,
                              Channel::i16, Channel::i32}) {
    if (is_built_in(element) && stored_as(plain) == element.number) {
      return {channel.value_or(plain), static_cast<int>(element.count)};
    }
  }
  refuse(kind, "no format stores ", element.name,
         is_built_in(element) ? "" : ", unless it is given a Channel");
}

void check_pixels(const ImageForm& form, const Type& element) {
  const Type& pixel = pixel_type(form.format);
  const bool by_size = !is_built_in(element) || (is_half(element) && element.count != 3 &&
                                                 form.format.channel == Channel::f16);
  if (by_size ? element.size == pixel.size : element.name == pixel.name) return;
  refuse(form.kind, "the format ", to_string(form.format), " stores pixels as ", pixel.name,
         ", not as ", element.name);
}

/// The number of bytes in the host's values, which must be those of the whole image.
std::size_t host_bytes(const ImageForm& form, const Shape& shape, const Type& type,
                       std::size_t count) {
  const bool channels = type.kind == Type::Kind::number &&
                        (is_half(type) ? form.format.channel == Channel::f16
                                       : type.number == stored_as(form.format.channel));
  if (!channels) check_pixels(form, type);
  const std::size_t bytes = shape.size() * form.format.pixel_bytes();
  if (count * type.size != bytes) {
    refuse(form.kind, to_string(shape), " pixels are ", bytes / type.size, " of ", type.name,
           ", but the host's memory has ", count);
  }
  return bytes;
}

/// The pixels that a copy concerns.
struct Place {
  Shape shape;
  Range range;
};

Place place_in(ImageKind kind, const Shape& shape, std::optional<std::size_t> plane) {
  if (!plane) return {shape, {0, shape.size()}};
  if (*plane >= shape.planes) {
    const char* noun = kind == ImageKind::layered ? "layer" : "plane";
    refuse(kind, "there is no ", noun, ' ', *plane, " among ", count_of(shape.planes, noun));
  }
  return {{2, 1, shape.rows, shape.columns},
          {*plane * shape.slab_size(), (*plane + 1) * shape.slab_size()}};
}

void require_whole(const Value& value) {
  if (!value.is_spread()) return;
  throw ArgumentError(
      "a copy to or from an image cannot reach what is spread over ranks. Use mpi::gather");
}

Value& current(const Array& array) {
  if (array.is_slice()) graph::attach(array, 1, false);
  Value& value = *ArrayAccess::value(array);
  require_whole(value);
  graph::compute(value);
  if (value.loan) value.take_loan();
  return value;
}

/// Lets `write` replace `range` of an array of this shape, unseen by the calls that are deferred.
/// They keep the old contents if none of it is needed. `image` is the layout for new contents.
template <class Write>
void overwrite(Array& array, const Shape& shape, Range range, const runtime::Layout& image,
               const Write& write) {
  if (array.is_slice()) {
    graph::leave_shown_elements(array);
    graph::attach(array, 1, true);
  }
  Value* value = ArrayAccess::value(array);
  const bool fixed =
      value != nullptr && (value->is_fixed() || (graph::is_open(*value) && !value->failure &&
                                                 !value->is_spread() && array.shape() == shape));
  if (!fixed && range.size() == shape.size()) {
    auto fresh = std::make_shared<Value>(Storage(array.type().size, shape.size(), image));
    write(*fresh);
    return ArrayAccess::replace(array, std::move(fresh), shape);
  }
  require_whole(*value);
  if (value->loan && value->loan->read_only) {
    throw ArgumentError(text("the target of the copy ", value->loan->why_read_only()));
  }
  graph::compute(*value);
  graph::compute_readers(*value);
  if (value->loan) value->take_loan();
  write(*value);
  value->loan ? value->return_loan(true) : value->close_host_access();
  value->storage.tidy();
  graph::return_to_spans(*value);
}

}  // namespace

Image::Image(ImageForm form, Shape shape, bool zeroed)
    : form_(form), array_(pixel_type(form.format), shape) {
  if (empty()) return;
  const Lock lock;
  Value& value = *ArrayAccess::value(array_);
  value.storage = {array_.type().size, size(),
                   std::make_shared<ImageLayout>(ImageLayout{form, shape})};
  if (zeroed)
    std::memset(value.on_host({0, size()}, Access::overwrite), 0, size() * array_.type().size);
}

Image::Image(ImageKind kind, const Array& elements, std::optional<Channel> channel)
    : Image({kind, format_for(kind, elements.type(), channel)}, elements.shape(), false) {
  take(elements);
}

Image::Image(const Image& other) : Image(other.form_, other.shape(), false) { take(other.array_); }

Image& Image::operator=(Image&& other) {  // NOLINT(performance-noexcept-move-constructor)
  if (array_.writes_assigned(other.array_, true) && form_ != other.form_) {
    refuse(form_.kind, "cannot assign pixels of the format ", to_string(other.format()),
           " to an adopted or exported image of the format ", to_string(format()));
  }
  array_ = std::move(other.array_);
  form_ = other.form_;
  return *this;
}

void Image::take(const Array& elements, std::optional<std::size_t> plane) {
  check_pixels(form_, elements.type());
  const Place place = place_in(form_.kind, shape(), plane);
  if (elements.shape() != place.shape) {
    refuse(form_.kind, "cannot copy ", to_string(elements.shape()), " elements into ",
           to_string(place.shape), " pixels");
  }
  if (empty()) return;
  const Lock lock;
  Value& source = current(elements);
  overwrite(array_, shape(), place.range, ArrayAccess::value(array_)->storage.image(),
            [&](Value& target) {
              Storage(target.storage, place.range).copy(source.storage, {0, place.range.size()});
            });
  if (source.loan) source.return_loan(false);
}

void Image::give(Array& elements, std::optional<std::size_t> plane) const {
  check_pixels(form_, elements.type());
  const Place place = place_in(form_.kind, shape(), plane);
  const Lock lock;
  const Value* old = ArrayAccess::value(elements);
  if (elements.is_slice() || (old != nullptr && old->loan)) {
    if (elements.shape() != place.shape) {
      refuse(form_.kind, "cannot copy ", to_string(place.shape), " pixels into ",
             to_string(elements.shape()), " elements that are borrowed or a slice");
    }
    if (empty()) return;
  }
  if (empty()) return ArrayAccess::replace(elements, nullptr, place.shape);
  Value& source = current(array_);
  const Range all{0, place.range.size()};
  Storage pixels(source.storage, place.range);
  overwrite(elements, place.shape, all, nullptr,
            [&](Value& target) { target.storage.copy(pixels, all); });
  if (source.loan) source.return_loan(false);
}

void Image::upload(const Type& type, const void* values, std::size_t count) {
  const std::size_t bytes = host_bytes(form_, shape(), type, count);
  if (empty()) return;
  const Lock lock;
  const Range all{0, size()};
  overwrite(array_, shape(), all, ArrayAccess::value(array_)->storage.image(), [&](Value& target) {
    std::memcpy(target.on_host(all, Access::overwrite), values, bytes);
  });
}

void Image::download(const Type& type, void* values, std::size_t count) const {
  const std::size_t bytes = host_bytes(form_, shape(), type, count);
  if (!empty()) std::memcpy(values, array_.read(), bytes);
}

}  // namespace ossicle
