#include <ossicle/prototype.hpp>

#include "rewriter/parse.hpp"
#include "rewriter/passes.hpp"

namespace ossicle {
namespace {

std::string printed(const rewriter::Unit& unit, clang::QualType type,
                    const std::string& name = "") {
  std::string code;
  llvm::raw_string_ostream stream(code);
  type.getLocalUnqualifiedType().print(stream, unit.ast.getPrintingPolicy(), name);
  return code;
}

}  // namespace

Prototype prototype_of(const Source& source) {
  Prototype prototype;
  rewriter::Prelude prelude(source.used_types(), rewriter::typical_device());
  rewriter::Files files;
  rewriter::parse(source, prelude, files, [&](const rewriter::Unit& unit) {
    const clang::FunctionDecl& entry = rewriter::find_entry(unit, source.entry());
    prototype.name = entry.getNameAsString();
    prototype.result = printed(unit, entry.getReturnType());
    for (const clang::ParmVarDecl* parameter : entry.parameters()) {
      const clang::QualType type = parameter->getType();
      const std::string name = parameter->getName().empty()
                                   ? "osc_unnamed" + std::to_string(prototype.parameters.size())
                                   : parameter->getNameAsString();
      prototype.parameters.push_back({name, printed(unit, type),
                                      printed(unit, type.getCanonicalType()),
                                      printed(unit, type, name)});
    }
  });
  return prototype;
}

}  // namespace ossicle
