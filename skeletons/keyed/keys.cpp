#include "keyed/keys.hpp"

#include <map>

#include "graph/extras.hpp"
#include "graph/launch.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

// Floats are compared by their bits, so that no device needs doubles or may flush small ones to 0.
constexpr const char* opening = R"(
#define OSC_SAME_FLOAT(x, y, infinity) ((x | y) << 1 == 0 || (x == y && x << 1 <= infinity << 1))
bool osc_same_key(osc_input0 left, osc_input0 right) {
  union {
    osc_input0 key;
    uchar of1[sizeof(osc_input0)];
    ushort of2[(sizeof(osc_input0) + 1) / 2];
    uint of4[(sizeof(osc_input0) + 3) / 4];
    ulong of8[(sizeof(osc_input0) + 7) / 8];
  } a = {left}, b = {right};
  return true)";

std::string number(Number kind, std::size_t size, std::size_t offset) {
  const std::string place = text(".of", size, '[', offset / size, ']');
  if (kind != Number::f32 && kind != Number::f64) return text(" & (a", place, " == b", place, ')');
  return text(" & OSC_SAME_FLOAT(a", place, ", b", place, ", ",
              kind == Number::f32 ? "0x7F800000U" : "0x7FF0000000000000UL", ')');
}

std::string members(const graph::Function& function, const Type& type, std::size_t offset) {
  std::string code;
  if (is_built_in(type)) {
    const std::size_t size = type.size / (type.count == 3 ? 4 : type.count);
    if (offset % size != 0) {
      graph::refuse(function, text("a key has a member at byte ", offset,
                                   ", which is not aligned; packed structs cannot be keys"));
    }
    for (std::size_t k = 0; k < type.count; ++k)
      code += number(type.number, size, offset + k * size);
  } else if (type.kind == Type::Kind::array) {
    const Type& element = type.members[0].type;
    for (std::size_t k = 0; k < type.count; ++k) {
      code += members(function, element, offset + k * element.size);
    }
  } else if (type.kind == Type::Kind::record) {
    for (const Member& member : type.members) {
      code += members(function, member.type, offset + member.offset);
    }
  } else {
    graph::refuse(function, text("keys are compared member by member, but the members of ",
                                 type.name, " are not known. List them with OSSICLE_STRUCT"));
  }
  return code;
}

}  // namespace

const std::string* key_comparison(const graph::Function& function, const Type& key) {
  static auto* const known = new std::map<const Type*, const std::string*>;
  const std::string*& glue = (*known)[&key];
  if (glue == nullptr) glue = graph::intern(text(opening, members(function, key, 0), ";\n}\n"));
  return glue;
}

}  // namespace ossicle::skeletons
