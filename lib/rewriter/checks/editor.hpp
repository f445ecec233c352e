#pragma once

#include "rewriter/checks/code.hpp"

namespace ossicle::rewriter {

/// Puts text around expressions. Passes may do so in any order; the brackets still nest.
class Editor {
 public:
  Editor(const Code& code, Edits& edits);

  void surround(const clang::Stmt& node, std::string open, std::string close) {
    surround(node, node, node, std::move(open), std::move(close));
  }
  /// From `first` to `last`, as part of rewriting `owner`: outside of what they get themselves.
  void surround(const clang::Stmt& owner, const clang::Stmt& first, const clang::Stmt& last,
                std::string open, std::string close);

  Edit& operator[](clang::SourceLocation token) { return edits_[token]; }
  /// The token that follows a node, such as its comma or semicolon.
  const Token& token_after(const clang::Stmt& node) const;
  const Token& token_after(clang::SourceLocation token) const {
    return tokens_[index_of(token) + 1];
  }
  /// The comma or semicolon that ends a variable's declarator.
  const Token& token_after(const clang::DeclStmt& statement, const clang::VarDecl& variable) const;

  /// What the name at this place has become.
  std::string name_at(clang::SourceLocation token) const;
  /// The type as a cast spells it, or with `name` as a declaration does.
  std::string spell(clang::QualType type, const std::string& name = "");
  std::string cast_to_pointer(clang::QualType element);

  void add_parameter(const Body& body, const std::string& declaration) {
    rewriter::add_parameter(code_.unit(), *body.function, declaration, edits_);
  }
  void add_argument(const clang::CallExpr& call, const std::string& argument) {
    rewriter::add_argument(call, argument, edits_);
  }

  /// Adds a declaration or statement at the top of a function.
  void begin_with(const Body& body, const std::string& code) { prologues_[&body] += code + ' '; }
  /// A new variable there. Returns its name.
  std::string variable(const Body& body, const std::string& type, const char* initialiser = "");
  std::string new_name();

  /// Adds a definition, once, before all of the module's code.
  void define(const std::string& definition) { definitions_.insert(definition); }

  /// Turns all this into edits, and returns the definitions.
  std::string finish();

 private:
  struct Brackets {
    std::size_t first, last;
    unsigned depth;
    std::string open, close;
  };

  std::size_t index_of(clang::SourceLocation token) const { return indices_.lookup(token); }
  std::size_t last_token(const clang::Stmt& node) const;
  std::string spell_record(const clang::RecordDecl& record);

  const Code& code_;
  const std::vector<Token>& tokens_;
  Edits& edits_;
  llvm::DenseMap<clang::SourceLocation, std::size_t> indices_;
  /// How many brackets are open before each token.
  std::vector<int> nesting_{0};
  std::vector<Brackets> brackets_;
  std::map<const Body*, std::string> variables_;
  std::map<const Body*, std::string> prologues_;
  std::set<std::string> definitions_;
  std::size_t names_ = 0;
};

/// A variable, or a member or lanes of one, as text that can be repeated. Empty for anything else.
std::string plain_text(const Editor& editor, const clang::Expr& lvalue);

}  // namespace ossicle::rewriter
