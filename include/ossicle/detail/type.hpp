#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include <ossicle/detail/export.hpp>
#include <ossicle/vector_types.hpp>

namespace ossicle::detail {

enum class Number : std::uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

struct Member;

/// The layout of a type. C++ types and the types in a source are both described this way, so one
/// comparison checks signatures, arguments and structs.
struct Type {
  enum class Kind : std::uint8_t {
    nothing,  ///< void
    number,
    vector,
    array,   ///< `members` holds the element
    record,  ///< a struct with known members
    opaque,  ///< only the size and alignment are known
  };

  Kind kind = Kind::nothing;
  Number number = Number::boolean;  ///< of a number, or of a vector's lanes
  std::size_t count = 1;            ///< lanes or array elements
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::string name = "void";
  std::vector<Member> members;
  /// Tells apart C++ structs with one name; null for other types.
  const std::type_info* identity = nullptr;
};

struct Member {
  std::string name;
  std::size_t offset = 0;
  Type type;
};

OSSICLE_API Type number_type(Number number, std::size_t lanes = 1);
OSSICLE_API Type array_type(const Type& element, std::size_t count);
/// A struct without members; its name is the C++ name without namespaces.
OSSICLE_API Type opaque_type(const std::type_info& id, std::size_t size, std::size_t alignment);

template <class T>
constexpr Number number_of() {
  static_assert(sizeof(T) <= 8, "OpenCL has no number wider than 64 bits");
  if constexpr (std::is_enum_v<T>) {
    return number_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return Number::boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Number::f32 : Number::f64;
  } else {
    // OpenCL's char is signed on every platform.
    const bool is_signed = std::is_signed_v<T> || std::is_same_v<T, char>;
    return static_cast<Number>(1 + 2 * std::countr_zero(sizeof(T)) + (is_signed ? 0 : 1));
  }
}

/// The description is never destroyed, so globals can use it after `main`.
template <class T>
const Type& type_of();

template <class T>
struct Describe {
  static Type type() {
    if constexpr (std::is_void_v<T>) {
      return {};
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      return number_type(number_of<T>());
    } else if constexpr (std::is_array_v<T>) {
      return array_type(type_of<std::remove_extent_t<T>>(), std::extent_v<T>);
    } else if constexpr (requires { ossicle_describe(std::type_identity<T>{}); }) {
      return ossicle_describe(std::type_identity<T>{});
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                    "Only numbers, vector types and plain structs can go to a device");
      return opaque_type(typeid(T), sizeof(T), alignof(T));
    }
  }
};

template <class T, int N>
struct Describe<Lanes<T, N>> {
  static Type type() { return number_type(number_of<T>(), N); }
};

template <class T, std::size_t N>
struct Describe<std::array<T, N>> : Describe<T[N]> {};

template <class T>
const Type& type_of() {
  static const Type* const type = new Type(Describe<std::remove_cv_t<T>>::type());
  return *type;
}

}  // namespace ossicle::detail
