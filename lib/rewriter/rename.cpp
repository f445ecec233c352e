#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/Support/Regex.h>

#include "rewriter/passes.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

class Renamer : public clang::RecursiveASTVisitor<Renamer> {
 public:
  Renamer(const Unit& unit, Edits& edits) : unit_(unit), edits_(edits) {}

  bool VisitNamedDecl(clang::NamedDecl* declaration) {
    return rename(*declaration, declaration->getLocation());
  }
  bool VisitFieldDecl(clang::FieldDecl* field) {
    fields_.insert(field->getLocation());
    return true;
  }
  bool VisitDeclRefExpr(clang::DeclRefExpr* use) {
    return rename(*use->getDecl(), use->getLocation());
  }
  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc use) {
    return rename(*use.getTypedefNameDecl(), use.getNameLoc());
  }
  bool VisitTagTypeLoc(clang::TagTypeLoc use) {
    // A struct that is defined inside an expression is reached no other way.
    if (use.isDefinition() && defined_.insert(use.getDecl()).second) TraverseDecl(use.getDecl());
    return rename(*use.getDecl(), use.getNameLoc());
  }

  /// Clang folds the arguments of some attributes, such as `ext_vector_type(N)`, and keeps no trace
  /// of the names in them. Those names are types and enumerators.
  void rename_in_attributes() {
    int depth = 0;
    bool inside = false;
    for (const Token& token : unit_.tokens) {
      inside |= token.kind == clang::tok::kw___attribute;
      if (inside && token.kind == clang::tok::l_paren) ++depth;
      if (inside && token.kind == clang::tok::r_paren) inside = --depth > 0;
      if (depth > 2 && constants_.contains(token.text)) {
        edits_[token.location].replacement = text(prefix_mark, token.text);
      }
    }
  }

  /// Clang puts the value of a constant sampler in the place of each use. So its name is changed
  /// wherever it stands, unless it names a member there.
  void rename_samplers() {
    bool is_member = false;
    for (const Token& token : unit_.tokens) {
      if (!is_member && samplers_.contains(token.text) && !fields_.contains(token.location)) {
        edits_[token.location].replacement = text(prefix_mark, token.text);
      }
      is_member = token.kind == clang::tok::period || token.kind == clang::tok::arrow;
    }
  }

 private:
  bool rename(const clang::NamedDecl& symbol, clang::SourceLocation location) {
    // Local types are renamed too: telling them from file scope would gain nothing.
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&symbol);
    const bool is_symbol =
        llvm::isa<clang::FunctionDecl, clang::TypeDecl, clang::EnumConstantDecl>(symbol) ||
        (variable != nullptr && variable->hasGlobalStorage());
    if (is_symbol && symbol.getIdentifier() != nullptr && !unit_.is_built_in(symbol)) {
      if (llvm::isa<clang::TypeDecl, clang::EnumConstantDecl>(symbol))
        constants_.insert(symbol.getNameAsString());
      if (variable != nullptr && variable->getType()->isSamplerT())
        samplers_.insert(symbol.getNameAsString());
      edits_[location].replacement =
          text(prefix_mark, symbol.getNameAsString(), overload_suffix(symbol));
    }
    return true;
  }

  /// Overloads get names of their own, since not every driver has `overloadable`. The first keeps
  /// the plain name.
  std::string overload_suffix(const clang::NamedDecl& symbol) {
    if (!symbol.hasAttr<clang::OverloadableAttr>()) return "";
    std::vector<const clang::Decl*>& overloads = overloads_[symbol.getNameAsString()];
    const auto index = llvm::find(overloads, symbol.getCanonicalDecl()) - overloads.begin();
    if (index == std::ssize(overloads)) overloads.push_back(symbol.getCanonicalDecl());
    return index == 0 ? "" : text("_osc_", index);
  }

  const Unit& unit_;
  Edits& edits_;
  std::set<const clang::Decl*> defined_;
  std::set<std::string> constants_;
  std::set<std::string> samplers_;
  std::set<clang::SourceLocation> fields_;
  std::map<std::string, std::vector<const clang::Decl*>> overloads_;
};

}  // namespace

void check_names(const Unit& unit) {
  static const llvm::Regex reserved(
      "^osc_(self$|item$|philox$|check|get_|maths_|random_|f[0-9]+_)");
  const clang::SourceManager& sources = unit.ast.getSourceManager();
  for (const Token& token : unit.tokens) {
    if (token.text.starts_with("osc_") && reserved.match(token.text) &&
        sources.getFileID(sources.getExpansionLoc(token.location)) != unit.prelude &&
        sources.getFileID(sources.getSpellingLoc(token.location)) != unit.prelude) {
      refuse(unit.place(token.location),
             text("Ossicle needs the name `", token.text, "` for itself"));
    }
  }
}

void rename_symbols(const Unit& unit, Edits& edits) {
  Renamer renamer(unit, edits);
  renamer.TraverseDecl(unit.ast.getTranslationUnitDecl());
  renamer.rename_in_attributes();
  renamer.rename_samplers();
}

}  // namespace ossicle::rewriter
