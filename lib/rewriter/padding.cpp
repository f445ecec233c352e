#include <clang/AST/RecordLayout.h>

#include "rewriter/passes.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

void mark_members(const Unit& unit, const clang::RecordDecl& record, Edits& edits) {
  const clang::ASTRecordLayout& layout = unit.ast.getASTRecordLayout(&record);
  const auto offset = [&](unsigned field) -> std::uint64_t {
    return field < layout.getFieldCount() ? layout.getFieldOffset(field) / 8
                                          : layout.getSize().getQuantity();
  };
  for (const clang::FieldDecl* field : record.fields()) {
    const unsigned k = field->getFieldIndex();
    const std::uint64_t size = unit.ast.getTypeSize(field->getType()) / 8;
    const std::uint64_t room = offset(k + 1) - offset(k);
    // Around anything but a number, the braces of an initialiser would go to the union.
    if (room == size || !field->getType()->isBuiltinType() || field->hasAttrs()) continue;
    const auto shares_declaration = [&](const clang::FieldDecl* other) {
      return other != field && other->getBeginLoc() == field->getBeginLoc();
    };
    const auto name = std::ranges::find(unit.tokens, field->getLocation(), &Token::location);
    if (llvm::any_of(record.fields(), shares_declaration) || name == unit.tokens.end() ||
        name[1].kind != clang::tok::semi) {
      continue;
    }
    // The qualifiers may come before what Clang takes for the beginning.
    auto first = name;
    while (first[-1].kind != clang::tok::semi && first[-1].kind != clang::tok::l_brace) --first;
    const bool in_words = (offset(k) | room | layout.getAlignment().getQuantity()) % 4 == 0;
    edits[first->location].opens.insert(0, "OSC_PADDED ");
    edits[name[1].location].closes +=
        text(" OSC_PADDING(", in_words ? "uint" : "uchar", ", osc_padding", k, '[',
             in_words ? room / 4 : room, "])");
  }
}

}  // namespace

void mark_padding(const Unit& unit, Edits& edits) {
  for (const clang::Decl* declaration : unit.ast.getTranslationUnitDecl()->decls()) {
    const auto* record = llvm::dyn_cast<clang::RecordDecl>(declaration);
    if (record == nullptr || !record->isStruct() || !record->isCompleteDefinition() ||
        record->hasAttr<clang::PackedAttr>() || record->hasAttr<clang::MaxFieldAlignmentAttr>() ||
        unit.is_built_in(*record) || holds_pointers(unit.ast.getRecordType(record))) {
      continue;
    }
    mark_members(unit, *record, edits);
  }
}

}  // namespace ossicle::rewriter
