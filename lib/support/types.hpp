#pragma once

#include <optional>
#include <string>

#include <ossicle/detail/type.hpp>

namespace ossicle {

using detail::Member;
using detail::Number;
using detail::Type;

inline bool is_floating(Number number) { return number >= Number::f16; }

inline bool is_signed_integer(Number number) {
  return !is_floating(number) && static_cast<int>(number) % 2 == 1;
}

/// Numbers and vectors, whose names mean the same in every source.
inline bool is_built_in(const Type& type) {
  return type.kind == Type::Kind::number || type.kind == Type::Kind::vector;
}

inline bool is_bool(const Type& type) {
  return type.kind == Type::Kind::number && type.number == Number::boolean;
}

/// A half, or a vector of them.
inline bool is_half(const Type& type) { return is_built_in(type) && type.number == Number::f16; }

/// True also for an opaque type, which may hold anything.
bool has_floats(const Type& type);

/// The built-in type with this OpenCL name, such as `uchar4`.
std::optional<Type> built_in_type(const std::string& name);

/// Nothing if the device can use the host's bytes as its own type. Otherwise the reason, which
/// names the member; it is empty where the two types' names say it all.
std::optional<std::string> mismatch(const Type& host, const Type& device);

}  // namespace ossicle
