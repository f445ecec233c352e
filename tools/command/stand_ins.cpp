#include "stand_ins.hpp"

#include <ossicle/image.hpp>

namespace ossicle::command {
namespace {

using detail::Argument;
using detail::Number;
using detail::Shape;
using detail::Type;
using detail::registry::interned;
using detail::registry::Parameter;

// Small enough for a `__constant` or `__local` pointer on any device.
constexpr std::size_t side = 4;

}  // namespace

detail::Array& StandIns::container(const Type& type, Shape shape) {
  return keep(detail::Array(interned(type), shape));
}

Argument StandIns::input(const Parameter& parameter, Shape shape) {
  const std::string_view position = shape.rank == 1 ? "Index" : "IndexPoint";
  std::string_view declared = parameter.spelling;
  if (declared.starts_with("const ")) declared.remove_prefix(6);
  if (declared != position) return detail::reading(container(parameter.type, shape), true);
  return {.kind = Argument::Kind::indices,
          .type = &interned(parameter.type),
          .shape = &keep(shape),
          .placement = &keep(detail::Placement{})};
}

Argument StandIns::image(const Parameter& parameter) {
  const Number number = parameter.type.number;
  const ImageFormat format{number == Number::u32   ? Channel::u32
                           : number == Number::i32 ? Channel::i32
                                                   : Channel::f32,
                           4};
  Image* image = nullptr;
  if (parameter.spelling.ends_with("image2d_t")) {
    image = &keep(Image2D(side, side, format));
  } else if (parameter.spelling.ends_with("image3d_t")) {
    image = &keep(Image3D(side, side, side, format));
  } else {
    image = &keep(Image2DArray(side, side, side, format));
  }
  return parameter.written ? as_written_argument(*image) : as_argument(*image);
}

Argument StandIns::extra(const Parameter& parameter) {
  using Kind = Parameter::Kind;
  if (parameter.kind == Kind::image) return image(parameter);
  if (parameter.kind == Kind::sampler) return as_argument(keep(Sampler{}));
  const bool is_void = parameter.type.kind == Type::Kind::nothing;
  const Type& type = is_void ? detail::type_of<std::uint8_t>() : parameter.type;
  if (parameter.kind == Kind::local) return detail::argument(local(side * type.size));
  if (parameter.kind == Kind::value) {
    // An `int` converts to every number, also to `half`.
    const Type& given = type.kind == Type::Kind::number ? detail::type_of<int>() : interned(type);
    return {.kind = Argument::Kind::value,
            .type = &given,
            .value = keep(std::vector<std::byte>(given.size)).data()};
  }
  const int rank = parameter.kind == Kind::view ? parameter.view_rank : 1;
  detail::Array& array = container(type, {rank, rank > 2 ? side : 1, rank > 1 ? side : 1, side});
  return parameter.written ? detail::writing(array) : detail::reading(array);
}

}  // namespace ossicle::command
