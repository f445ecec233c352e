#include "rewriter/census.hpp"

#include <ossicle/error.hpp>

#include "rewriter/parse.hpp"
#include "rewriter/passes.hpp"

namespace ossicle::rewriter {
namespace {

std::vector<Type> own_structs(const Unit& unit) {
  std::vector<Type> structs;
  for (const clang::Decl* declaration : unit.ast.getTranslationUnitDecl()->decls()) {
    const auto* record = llvm::dyn_cast<clang::RecordDecl>(declaration);
    if (record == nullptr || !record->isStruct() || !record->isThisDeclarationADefinition() ||
        unit.is_built_in(*record) || unit.is_from_prelude(*record)) {
      continue;
    }
    try {
      Type type = describe(unit, unit.ast.getRecordType(record), {});
      if (type.name != "struct") structs.push_back(std::move(type));
    } catch (const SourceError&) {
      continue;  // it holds a pointer, and so is for the device alone
    }
  }
  return structs;
}

}  // namespace

Census take_census(const Source& source, const Macros& device, Files& files) {
  Census census;
  Prelude prelude(source.used_types(), device);
  census.warnings = parse(source, prelude, files, [&](const Unit& unit) {
    census.candidates = entry_candidates(unit);
    census.kernels = kernel_names(unit);
    census.structs = own_structs(unit);
  });
  return census;
}

}  // namespace ossicle::rewriter
