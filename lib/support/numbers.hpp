#pragma once

#include <string>

#include "support/types.hpp"

namespace ossicle {

/// Calls `visit` with a zero of the host type that stands for `number`. Half has none.
template <class Visit>
decltype(auto) with_host_type(Number number, const Visit& visit) {
  switch (number) {
    case Number::boolean:
      return visit(bool{});
    case Number::i8:
      return visit(std::int8_t{});
    case Number::u8:
      return visit(std::uint8_t{});
    case Number::i16:
      return visit(std::int16_t{});
    case Number::u16:
      return visit(std::uint16_t{});
    case Number::i32:
      return visit(std::int32_t{});
    case Number::u32:
      return visit(std::uint32_t{});
    case Number::i64:
      return visit(std::int64_t{});
    case Number::u64:
      return visit(std::uint64_t{});
    case Number::f16:
    case Number::f32:
      return visit(float{});
    default:
      return visit(double{});
  }
}

/// Converts a number, rounding to a floating type. Returns false if `to` is an integer type that
/// cannot hold the value exactly. A half is written as a float.
bool convert_number(Number from, const void* value, Number to, void* result);

/// The shortest text that reads back as this value, whatever the locale.
std::string number_text(Number number, const void* value);

/// An OpenCL C expression with exactly this type and value.
std::string number_literal(Number number, const void* value);

}  // namespace ossicle
