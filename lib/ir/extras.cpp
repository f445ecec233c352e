#include "ir/extras.hpp"

#include <cstring>

#include <ossicle/error.hpp>

#include "ir/images.hpp"
#include "support/numbers.hpp"
#include "support/pixels.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using detail::ArrayAccess;
using Given = Argument::Kind;
using Wanted = Parameter::Kind;

// OpenCL promises room for 1,024 bytes of arguments in all.
constexpr std::size_t largest_argument = 128;

struct Binder {
  const Function& function;
  const Parameter& parameter;
  const Argument& argument;
  std::size_t position;

  [[noreturn]] void refuse_as(const std::string& given, const std::string& advice) const {
    refuse(function, text("argument ", position, " is ", given, ", but parameter `", parameter.name,
                          "` is `", parameter.spelling, '`', advice));
  }

  void require(bool holds, const char* advice = "") const {
    if (!holds) refuse_as(describe(argument), advice);
  }

  void require_same_type() const {
    if (const auto reason = mismatch(*argument.type, parameter)) {
      refuse_as(describe(argument), because(*reason));
    }
  }

  Extra number(const void* value) const {
    Extra extra;
    const Number wanted = parameter.type.number;
    extra.bytes.resize(wanted == Number::f16 ? sizeof(float) : parameter.type.size);
    if (!convert_number(argument.type->number, value, wanted, extra.bytes.data())) {
      refuse_as(number_text(argument.type->number, value), ", which cannot hold it exactly");
    }
    return extra;
  }

  Extra value() const {
    require(argument.kind == Given::value || argument.kind == Given::scalar);
    const bool numbers =
        argument.type->kind == Type::Kind::number && parameter.type.kind == Type::Kind::number;
    if (!numbers) require_same_type();
    if (argument.kind == Given::value) {
      return numbers ? number(argument.value) : constant(parameter, *argument.type, argument.value);
    }
    // Only the value can tell whether a narrower integer holds it.
    if (numbers && !always_fits(*argument.type, parameter.type))
      return number(argument.array->read());
    Extra extra;
    extra.kind = Extra::Kind::stored;
    extra.value = ArrayAccess::share(*argument.array);
    extra.type = argument.type;
    return extra;
  }

  static bool always_fits(const Type& from, const Type& to) {
    if (from.number == to.number || is_floating(to.number)) return true;
    return !is_floating(from.number) && from.size < to.size &&
           (is_signed_integer(to.number) || !is_signed_integer(from.number));
  }

  Extra container() const {
    require(argument.kind == Given::container || argument.kind == Given::out);
    if (argument.view && argument.kind == Given::out) {
      refuse_as("out(block(...))", ", and a block can only receive a call's result");
    }
    if (argument.view && argument.view->open_axis()) {
      refuse_as("a view without a number of rows or columns", ". Give it that");
    }
    require(parameter.kind != Wanted::view || parameter.view_rank == argument.shape->rank);
    if (parameter.type.kind != Type::Kind::nothing) require_same_type();
    const bool is_out = argument.kind == Given::out;
    require(is_out || !parameter.written,
            ", and the function may write through it. Pass it as out(...)");
    require(!is_out || parameter.kind != Wanted::constant, ", which cannot be written");
    return contents(Extra::Kind::container);
  }

  Extra image() const {
    require(argument.kind == Given::image);
    if (const auto reason = image_mismatch(argument, parameter)) {
      refuse_as(describe(argument), *reason);
    }
    return contents(Extra::Kind::image);
  }

  Extra sampler() const {
    require(argument.kind == Given::sampler);
    const auto& sampler = *static_cast<const Sampler*>(argument.value);
    require(sampler.normalized ||
                (sampler.border != Sampler::wrap && sampler.border != Sampler::mirror),
            ", and the borders wrap and mirror need normalized coordinates");
    Extra extra;
    extra.kind = Extra::Kind::sampler;
    extra.bytes.resize(sizeof sampler);
    std::memcpy(extra.bytes.data(), &sampler, sizeof sampler);
    return extra;
  }

  Extra contents(Extra::Kind kind) const {
    Extra extra;
    extra.kind = kind;
    extra.value = ArrayAccess::share(*argument.array);
    extra.type = argument.type;
    extra.shape = *argument.shape;
    extra.target = argument.target;
    return extra;
  }

  Extra local() const {
    require(argument.kind == Given::local, ". Pass local(bytes)");
    require(argument.bytes > 0, ", which needs at least one byte");
    Extra extra;
    extra.kind = Extra::Kind::local;
    extra.local_bytes = argument.bytes;
    return extra;
  }
};

}  // namespace

std::string describe(const Argument& argument) {
  if (argument.kind == Given::local) return text("local(", argument.bytes, ')');
  if (argument.kind == Given::indices) return "indices(...)";
  if (argument.kind == Given::sampler) return "Sampler";
  if (argument.kind == Given::image) {
    const char* image = class_name(static_cast<const ImageForm*>(argument.value)->kind);
    return argument.written ? text("out(", image, ')') : image;
  }
  const std::string& element = argument.type->name;
  if (argument.kind == Given::value) return element;
  if (argument.kind == Given::scalar) return text("Scalar<", element, '>');
  const char* containers[] = {"", "Vector<", "Matrix<", "Volume<"};
  const std::string container = text(containers[argument.shape->rank], element, '>');
  return argument.kind == Given::out ? text("out(", container, ')') : container;
}

Extra constant(const Parameter& parameter, const Type& type, const void* bytes) {
  Extra extra;
  extra.parameter = &parameter;
  extra.type = &type;
  if (type.size <= largest_argument) {
    // Structs travel as 32-bit words.
    extra.bytes.resize(is_built_in(parameter.type) ? type.size : round_up(type.size, 4));
    std::memcpy(extra.bytes.data(), bytes, type.size);
  } else {
    extra.kind = Extra::Kind::stored;
    extra.value = Value::make(type, 1);
    std::memcpy(extra.value->on_host({0, 1}, Access::overwrite), bytes, type.size);
  }
  return extra;
}

Extra bind_extra(const Function& function, const Parameter& parameter, const Argument& argument,
                 std::size_t position) {
  const Binder binder{function, parameter, argument, position};
  Extra extra = parameter.kind == Wanted::value     ? binder.value()
                : parameter.kind == Wanted::local   ? binder.local()
                : parameter.kind == Wanted::image   ? binder.image()
                : parameter.kind == Wanted::sampler ? binder.sampler()
                                                    : binder.container();
  extra.parameter = &parameter;
  return extra;
}

}  // namespace ossicle::graph
