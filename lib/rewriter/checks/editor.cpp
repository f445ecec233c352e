#include "rewriter/checks/editor.hpp"

#include "support/text.hpp"

namespace ossicle::rewriter {

using clang::QualType;
using clang::Stmt;
namespace tok = clang::tok;

Editor::Editor(const Code& code, Edits& edits)
    : code_(code), tokens_(code.unit().tokens), edits_(edits) {
  for (const Token& token : tokens_) {
    indices_[token.location] = nesting_.size() - 1;
    const auto is = [&](std::initializer_list<tok::TokenKind> kinds) {
      return llvm::is_contained(kinds, token.kind) ? 1 : 0;
    };
    nesting_.push_back(nesting_.back() + is({tok::l_paren, tok::l_square, tok::l_brace}) -
                       is({tok::r_paren, tok::r_square, tok::r_brace}));
  }
}

// To Clang, `(int4)(1)` ends at the 1.
std::size_t Editor::last_token(const Stmt& node) const {
  const int outside = nesting_[index_of(node.getBeginLoc())];
  std::size_t last = index_of(node.getEndLoc());
  while (nesting_[last + 1] > outside) ++last;
  return last;
}

void Editor::surround(const Stmt& owner, const Stmt& first, const Stmt& last, std::string open,
                      std::string close) {
  brackets_.push_back({index_of(first.getBeginLoc()), last_token(last), code_.depth(owner),
                       std::move(open), std::move(close)});
}

const Token& Editor::token_after(const Stmt& node) const { return tokens_[last_token(node) + 1]; }

const Token& Editor::token_after(const clang::DeclStmt& statement,
                                 const clang::VarDecl& variable) const {
  const int outside = nesting_[index_of(statement.getEndLoc())];
  std::size_t at = index_of(variable.getLocation());
  while (nesting_[at] > outside ||
         (tokens_[at].kind != tok::comma && tokens_[at].kind != tok::semi))
    ++at;
  return tokens_[at];
}

std::string Editor::name_at(clang::SourceLocation token) const {
  const auto edit = edits_.find(token);
  const std::string& given = tokens_[index_of(token)].text;
  return edit != edits_.end() ? edit->second.replacement.value_or(given) : given;
}

std::string Editor::spell_record(const clang::RecordDecl& record) {
  const char* keyword = record.isUnion() ? "union " : "struct ";
  if (record.getIdentifier() != nullptr)
    return text(keyword, prefix_mark, record.getNameAsString());
  std::string& tag = edits_[record.getBraceRange().getBegin()].before;
  if (tag.empty()) tag = prefix_mark + new_name();
  return keyword + tag;
}

std::string Editor::spell(QualType type, const std::string& name) {
  const std::string qualifiers = type.getQualifiers().getAsString();
  // A typedef may lower the alignment, and what `size_t` stands for depends on the device.
  if (const auto* alias = type->getAs<clang::TypedefType>()) {
    const clang::TypedefNameDecl& declaration = *alias->getDecl();
    const clang::Qualifiers further = type.getQualifiers() - alias->desugar().getQualifiers();
    return text(further.getAsString(), ' ',
                code_.unit().is_built_in(declaration) ? "" : std::string(1, prefix_mark),
                declaration.getNameAsString(), ' ', name);
  }
  if (type->isPointerType()) {
    const bool needs_brackets = type->getPointeeType()->isArrayType();
    return spell(type->getPointeeType(), needs_brackets ? text("(*", name, ')') : '*' + name);
  }
  if (const clang::ArrayType* array = code_.ast().getAsArrayType(type)) {
    const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array);
    return spell(
        array->getElementType(),
        text(name, '[', sized != nullptr ? text(sized->getSize().getZExtValue()) : "", ']'));
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return text(qualifiers, ' ',
              record != nullptr ? spell_record(*record)
              : type->isVectorType() || type->isEnumeralType() || type->isBooleanType()
                  ? describe(code_.unit(), type, {}).name
                  : type.getCanonicalType().getUnqualifiedType().getAsString(),
              ' ', name);
}

std::string Editor::cast_to_pointer(QualType element) {
  return text('(', spell(code_.ast().getPointerType(element)), ')');
}

std::string Editor::new_name() { return text("osc_check_", ++names_); }

std::string Editor::variable(const Body& body, const std::string& type, const char* initialiser) {
  std::string name = new_name();
  variables_[&body] += text(type, ' ', name, initialiser, "; ");
  return name;
}

std::string Editor::finish() {
  std::ranges::stable_sort(brackets_, [](const Brackets& a, const Brackets& b) {
    return std::tie(a.first, b.last, a.depth) < std::tie(b.first, a.last, b.depth);
  });
  for (const Brackets& pair : brackets_) edits_[tokens_[pair.first].location].opens += pair.open;
  for (const Brackets& pair : llvm::reverse(brackets_))
    edits_[tokens_[pair.last].location].closes += pair.close;
  for (const Body& body : code_.bodies())
    edits_[body.function->getBody()->getBeginLoc()].closes += variables_[&body] + prologues_[&body];
  return join({definitions_.begin(), definitions_.end()}, "\n");
}

std::string plain_text(const Editor& editor, const clang::Expr& lvalue) {
  const clang::Expr* bare = lvalue.IgnoreParens();
  if (named_variable(*bare) != nullptr) return editor.name_at(bare->getBeginLoc());
  if (!llvm::isa<clang::MemberExpr, clang::ExtVectorElementExpr>(bare) || pointer_of(*bare))
    return "";
  std::string whole = plain_text(editor, *llvm::cast<clang::Expr>(*bare->child_begin()));
  // A struct without a name has no word of its own.
  const auto* member = llvm::dyn_cast<clang::MemberExpr>(bare);
  if (whole.empty() || (member && member->getMemberDecl()->getName().empty())) return whole;
  return text(whole, '.', editor.name_at(bare->getEndLoc()));
}

}  // namespace ossicle::rewriter
