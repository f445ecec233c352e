#include "rewriter/parse.hpp"
#include "rewriter/passes.hpp"

namespace ossicle::rewriter {
namespace {

std::string printed(const Unit& unit, clang::QualType type, const std::string& name = "") {
  std::string code;
  llvm::raw_string_ostream stream(code);
  type.getLocalUnqualifiedType().print(stream, unit.ast.getPrintingPolicy(), name);
  return code;
}

}  // namespace

Prototype read_prototype(const Source& source, const Macros& device) {
  Prototype prototype;
  Prelude prelude(source.used_types(), device);
  Files files;
  parse(source, prelude, files, [&](const Unit& unit) {
    const clang::FunctionDecl& entry = find_entry(unit, source.entry());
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

}  // namespace ossicle::rewriter
