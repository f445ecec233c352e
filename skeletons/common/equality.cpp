#include "common/equality.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

std::size_t lane_size(const Type& type) { return type.size / (type.count == 3 ? 4 : type.count); }

std::optional<std::string> obstacle(const Type& type, std::size_t offset) {
  if (type.kind == Type::Kind::opaque) {
    return text("the members of `", type.name, "` are not known. List them with OSSICLE_STRUCT");
  }
  if (is_built_in(type) && offset % lane_size(type) != 0) {
    return text("a member at byte ", offset, " is not aligned, as in a packed struct");
  }
  for (const Member& member : type.members) {
    if (auto reason = obstacle(member.type, offset + member.offset)) return reason;
  }
  // If the first two elements are aligned, all are.
  if (type.kind != Type::Kind::array || type.count < 2) return std::nullopt;
  return obstacle(type.members[0].type, offset + type.members[0].type.size);
}

std::string same_number(Number number, const std::string& a, const std::string& b) {
  if (!is_floating(number)) return text(a, " == ", b);
  const auto [magnitude, infinity] =
      number == Number::f16   ? std::pair("0x7FFF", "0x7C00")
      : number == Number::f32 ? std::pair("0x7FFFFFFFU", "0x7F800000U")
                              : std::pair("0x7FFFFFFFFFFFFFFFUL", "0x7FF0000000000000UL");
  return text("((", a, " | ", b, ") & ", magnitude, ") == 0 || (", a, " == ", b, " && (", a, " & ",
              magnitude, ") <= ", infinity, ')');
}

/// Statements that clear `same` if the values differ at `offset`, such as `8 + i0 * 12`.
std::string comparisons(const Type& type, const std::string& offset, int depth) {
  if (type.kind == Type::Kind::array) {
    const Type& element = type.members[0].type;
    const std::string i = text('i', depth);
    return text("for (uint ", i, " = 0; ", i, " < ", type.count, "; ++", i, ") {\n",
                comparisons(element, text(offset, " + ", i, " * ", element.size), depth + 1),
                "}\n");
  }
  std::string code;
  for (std::size_t lane = 0; is_built_in(type) && lane < type.count; ++lane) {
    const std::size_t size = lane_size(type);
    const std::string word = text(".of", size, "[(", offset, ") / ", size, " + ", lane, ']');
    code += text("same &= ", same_number(type.number, 'a' + word, 'b' + word), ";\n");
  }
  for (const Member& member : type.members) {
    code += comparisons(member.type, text(offset, " + ", member.offset), depth);
  }
  return code;
}

}  // namespace

std::optional<std::string> why_incomparable(const Type& type) { return obstacle(type, 0); }

std::string equality_code(const Type& type, const char* name, const char* carrier) {
  return text("bool ", name, '(', carrier, " left, ", carrier, " right) {\nunion { ", carrier,
              " whole; uchar of1[", type.size, "]; ushort of2[", (type.size + 1) / 2,
              "]; uint of4[", (type.size + 3) / 4, "]; ulong of8[", (type.size + 7) / 8,
              "]; } a = {left}, b = {right};\nbool same = true;\n", comparisons(type, "0", 0),
              "return same;\n}\n");
}

bool differ_in_bits(const Type& type, const std::byte* a, const std::byte* b) {
  if (is_built_in(type)) return !std::equal(a, a + type.count * lane_size(type), b);
  for (std::size_t k = 0; k < type.count; ++k) {
    for (const Member& member : type.members) {
      const std::size_t offset = member.offset + k * member.type.size;
      if (differ_in_bits(member.type, a + offset, b + offset)) return true;
    }
  }
  return false;
}

}  // namespace ossicle::skeletons
