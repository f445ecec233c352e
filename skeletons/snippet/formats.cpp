#include "snippet/formats.hpp"

#include <bit>
#include <cstring>

#include "support/numbers.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

constexpr std::size_t most_lanes = 16;

/// Where the number with this index is among elements of a type.
std::size_t offset_of(const Type& type, std::size_t index) {
  return index / type.count * type.size + index % type.count * built_in(type.number).size;
}

}  // namespace

const Type& built_in(Number number, std::size_t lanes) {
  static const auto* const types = [] {
    auto* all = new std::vector<Type>;
    for (int kind = 0; kind <= static_cast<int>(Number::f64); ++kind) {
      for (std::size_t count = 1; count <= most_lanes; ++count) {
        all->push_back(detail::number_type(static_cast<Number>(kind), count));
      }
    }
    return all;
  }();
  return (*types)[static_cast<std::size_t>(number) * most_lanes + lanes - 1];
}

bool is_vector_width(std::size_t lanes) {
  return lanes == 3 || (std::has_single_bit(lanes) && lanes <= most_lanes);
}

Number with_precision(Number like, Precision precision) {
  constexpr Number numbers[][3] = {{Number::f16, Number::f32, Number::f64},
                                   {Number::i16, Number::i32, Number::i64},
                                   {Number::u16, Number::u32, Number::u64}};
  const int family = is_floating(like) ? 0 : is_signed_integer(like) ? 1 : 2;
  return numbers[family][static_cast<int>(precision) / 32];
}

bool convert_lane(Number from, const void* value, Number to, void* result) {
  if (from == Number::f16) {
    const float widened = *static_cast<const Half*>(value);
    return convert_lane(Number::f32, &widened, to, result);
  }
  if (to != Number::f16) return convert_number(from, value, to, result);
  double exact = 0;
  convert_number(from, value, Number::f64, &exact);
  *static_cast<Half*>(result) = exact;
  return true;
}

std::optional<std::string> convert_lanes(const Type& from, const std::byte* values, const Type& to,
                                         std::byte* results, std::size_t count) {
  if (to.count == 3) std::fill_n(results, count / 3 * to.size, std::byte{});
  for (std::size_t k = 0; k < count; ++k) {
    const std::byte* value = values + offset_of(from, k);
    if (convert_lane(from.number, value, to.number, results + offset_of(to, k))) continue;
    if (from.number != Number::f16) return number_text(from.number, value);
    const float widened = *reinterpret_cast<const Half*>(value);
    return number_text(Number::f32, &widened);
  }
  return std::nullopt;
}

std::string conversion_code(const Type& from, const std::string& value, Number to) {
  if (to == from.number) return value;
  const char* rounding = is_floating(to) ? "" : is_floating(from.number) ? "_sat_rte" : "_sat";
  return text("convert_", built_in(to, from.count).name, rounding, '(', value, ')');
}

// By converting back, which also accepts the float that the largest integer is read as.
std::string fit_code(const Type& from, const std::string& value, Number to) {
  if (to == from.number || is_floating(to)) return "";
  return text(from.count > 1 ? "all" : "", "(convert_", from.name, '(',
              conversion_code(from, value, to), ") == ", is_floating(from.number) ? "rint" : "",
              '(', value, "))");
}

}  // namespace ossicle::skeletons
