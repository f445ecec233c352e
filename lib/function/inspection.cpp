#include "function/inspection.hpp"

#include <ossicle/index.hpp>

#include "function/macros.hpp"
#include "runtime/process.hpp"

namespace ossicle::graph {
namespace {

/// Stands for the C++ type of a struct that has none.
struct FromSource {};

}  // namespace

rewriter::Macros macros_of(const detail::InspectedFor& target) {
  const runtime::Lock lock;
  const MacroTable table = MacroTable::current();
  if (target.device) return table.of(current_device(*target.device));
  rewriter::Macros macros = table.typical();
  if (target.kind == DeviceKind::cpu) std::swap(macros["OSSICLE_CPU"], macros["OSSICLE_GPU"]);
  return macros;
}

Inspection::Inspection(const Source& given, const detail::InspectedFor& target)
    : source(given.found()),
      macros(macros_of(target)),
      census(rewriter::take_census(source, macros, files)) {}

Type Inspection::host_type(const Type& type) const {
  Type result = type;
  if (type.kind == Type::Kind::record) {
    std::vector<const Type*> known = source.used_types();
    known.push_back(&detail::type_of<IndexPoint>());
    for (const Type* other : known) {
      if (other->name == type.name && !ossicle::mismatch(*other, type)) return *other;
    }
    result.identity = &typeid(FromSource);
    if (type.name == "struct") {
      result.kind = Type::Kind::opaque;
      result.members.clear();
    }
  }
  for (Member& member : result.members) member.type = host_type(member.type);
  return result;
}

detail::SourceInfo Inspection::info() const {
  detail::SourceInfo found{{}, {}, census.warnings, {}};
  for (const auto& [path, text] : files) found.included.push_back(path);
  return found;
}

}  // namespace ossicle::graph
