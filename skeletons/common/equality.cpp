#include "common/equality.hpp"

#include <ossicle/error.hpp>

#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

/// Statements that return false if `a` and `b` differ at `path`, such as `.corners[i0].x`.
std::string comparisons(const char* skeleton, const Type& type, const std::string& path,
                        int depth) {
  if (is_built_in(type)) {
    return text("if (", type.kind == Type::Kind::vector ? "any" : "", "(a", path, " != b", path,
                ")) return false;\n");
  }
  if (type.kind == Type::Kind::array) {
    const std::string i = text('i', depth);
    return text("for (int ", i, " = 0; ", i, " < ", type.count, "; ++", i, ") {\n",
                comparisons(skeleton, type.members[0].type, text(path, '[', i, ']'), depth + 1),
                "}\n");
  }
  if (type.kind != Type::Kind::record) {
    throw SourceError(text(skeleton, " cannot compare `", type.name,
                           "`, whose members it does not know. Describe it with OSSICLE_STRUCT, or "
                           "give a function that compares two elements"));
  }
  std::string code;
  for (const Member& member : type.members) {
    code += comparisons(skeleton, member.type, text(path, '.', member.name), depth);
  }
  return code;
}

}  // namespace

Source equality_source(const char* skeleton, const Type& type) {
  return text("bool equal(", type.name, " a, ", type.name, " b) {\n",
              comparisons(skeleton, type, "", 0), "return true;\n}\n");
}

}  // namespace ossicle::skeletons
