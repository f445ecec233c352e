#include "support/numbers.hpp"

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/text.hpp"

namespace ossicle {
namespace {

template <class T>
T load(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class To, class From>
bool holds(From value) {
  if constexpr (std::is_floating_point_v<To>) {
    return true;
  } else if constexpr (std::is_floating_point_v<From>) {
    // Both bounds are powers of two, and so exact.
    const double above = std::ldexp(1.0, std::numeric_limits<To>::digits);
    return value == std::trunc(value) && value < above &&
           value >= (std::is_signed_v<To> ? -above : 0);
  } else {
    const auto converted = static_cast<To>(+value);
    return static_cast<From>(converted) == value && (+converted > 0) == (+value > 0);
  }
}

}  // namespace

bool convert_number(Number from, const void* value, Number to, void* result) {
  return with_host_type(from, [&]<class From>(From /*zero*/) {
    return with_host_type(to, [&]<class To>(To /*zero*/) {
      const auto given = load<From>(value);
      if (!holds<To>(given)) return false;
      const auto converted = static_cast<To>(+given);
      std::memcpy(result, &converted, sizeof converted);
      return true;
    });
  });
}

std::string number_text(Number number, const void* value) {
  return with_host_type(number, [&]<class T>(T /*zero*/) {
    char digits[32];
    return std::string(digits, std::to_chars(digits, std::end(digits), +load<T>(value)).ptr);
  });
}

std::string number_literal(Number number, const void* value) {
  std::string literal = number_text(number, value);
  if (is_floating(number)) {
    const char* cast = number == Number::f64 ? "(double)" : "";
    if (literal.ends_with("nan")) return text('(', cast, "NAN)");
    if (literal.ends_with("inf")) return text('(', literal[0] == '-' ? "-" : "", cast, "INFINITY)");
    if (literal.find_first_of(".e") == std::string::npos) literal += ".0";
  }
  // The most negative integers have no literal: the sign is not part of one.
  if (number == Number::i32 && literal == "-2147483648") return "(-2147483647 - 1)";
  if (number == Number::i64 && literal == "-9223372036854775808") {
    return "(-9223372036854775807L - 1)";
  }
  literal += number == Number::f32   ? "f"
             : number == Number::u32 ? "U"
             : number == Number::i64 ? "L"
             : number == Number::u64 ? "UL"
                                     : "";
  return literal[0] == '-' ? text('(', literal, ')') : literal;
}

}  // namespace ossicle
