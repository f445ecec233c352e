#include "rewriter/passes.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

void restate_unrolling(const Unit& unit, const clang::AttributedStmt& loop, Edits& edits) {
  for (const clang::Attr* attribute : loop.getAttrs()) {
    const auto* hint = llvm::dyn_cast<clang::LoopHintAttr>(attribute);
    if (hint == nullptr) continue;
    std::string count;
    if (hint->getOption() == clang::LoopHintAttr::UnrollCount) {
      count = text(hint->getValue()->EvaluateKnownConstInt(unit.ast).getExtValue());
    } else if (hint->getOption() != clang::LoopHintAttr::Unroll) {
      continue;
    } else if (hint->getState() == clang::LoopHintAttr::Disable) {
      count = "1";
    }
    edits[loop.getSubStmt()->getBeginLoc()].before = text("\n#pragma unroll ", count, '\n');
  }
}

void drop_overloadable(const Unit& unit, Edits& edits) {
  // `__attribute__(())` is valid, so only the word has to go.
  for (const clang::Decl* declaration : unit.ast.getTranslationUnitDecl()->decls()) {
    const auto* attribute = declaration->getAttr<clang::OverloadableAttr>();
    if (attribute != nullptr && !unit.is_built_in(*declaration)) {
      edits[attribute->getLocation()].replacement = "";
    }
  }
}

// NanoVDB's header pads its structs with arrays that may have no elements, which Intel's compiler
// refuses.
void drop_empty_padding(const Unit& unit, const clang::RecordDecl& record, Edits& edits) {
  unsigned aligned_to = 0;
  for (const clang::FieldDecl* field : record.fields()) {
    const auto* array = unit.ast.getAsConstantArrayType(field->getType());
    const unsigned alignment = unit.ast.getTypeAlign(field->getType());
    const bool moves_nothing = alignment <= std::exchange(aligned_to, alignment);
    if (array != nullptr && array->getSize() == 0 && moves_nothing && !field->isReferenced())
      edits[field->getBeginLoc()] = {"", "", field->getEndLoc()};
  }
}

// NVIDIA's compiler takes a kernel's own `constant sampler_t` for a variable in memory, and fails.
void make_sampler_private(const Unit& unit, const clang::DeclStmt& statement, Edits& edits) {
  const auto* sampler = llvm::dyn_cast<clang::VarDecl>(*statement.decl_begin());
  if (sampler == nullptr || !sampler->getType()->isSamplerT() || !sampler->hasInit()) return;
  auto token = std::ranges::find(unit.tokens, statement.getBeginLoc(), &Token::location);
  for (; token != unit.tokens.end() && token->location != sampler->getLocation(); ++token) {
    if (token->kind == clang::tok::kw___constant) edits[token->location].replacement = "const";
  }
}

}  // namespace

void simplify(const Unit& unit, const Functions& functions, Edits& edits) {
  for (const clang::Decl* declaration : unit.ast.getTranslationUnitDecl()->decls()) {
    const auto* record = llvm::dyn_cast<clang::RecordDecl>(declaration);
    if (record != nullptr && unit.is_from_prelude(*record))
      drop_empty_padding(unit, *record, edits);
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr && function->doesThisDeclarationHaveABody() &&
        !llvm::is_contained(functions, function)) {
      edits[function->getBody()->getBeginLoc()] = {"", ";", function->getBody()->getEndLoc()};
    }
  }
  for (const Token& token : unit.tokens) {
    if (token.kind == clang::tok::kw_inline) edits[token.location].replacement = "";
  }
  drop_overloadable(unit, edits);
  for (const clang::FunctionDecl* function : functions) {
    for_each_node(function->getBody(), [&](const clang::Stmt& node) {
      if (const auto* loop = llvm::dyn_cast<clang::AttributedStmt>(&node)) {
        restate_unrolling(unit, *loop, edits);
      } else if (const auto* declaration = llvm::dyn_cast<clang::DeclStmt>(&node)) {
        make_sampler_private(unit, *declaration, edits);
      }
    });
  }
}

}  // namespace ossicle::rewriter
