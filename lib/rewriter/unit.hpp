#pragma once

#include <map>
#include <set>

#include "rewriter/clang.hpp"
#include "rewriter/module.hpp"

namespace ossicle::rewriter {

/// A token after preprocessing. Its location is unique, also inside a macro, and is the one that
/// the syntax tree refers to. A pragma that is kept is one token of kind `hash`.
struct Token {
  clang::tok::TokenKind kind;
  clang::SourceLocation location;
  std::string text;
};

/// A parsed source: what the passes work on.
struct Unit {
  clang::ASTContext& ast;
  std::vector<Token> tokens;
  clang::FileID system_header;
  clang::FileID prelude;

  Place place(clang::SourceLocation location) const;
  /// Declared by Clang or its OpenCL header, so every driver has it under that name.
  bool is_built_in(const clang::Decl& declaration) const;
  bool is_from_prelude(const clang::Decl& declaration) const;
};

/// Changes to tokens, by location.
struct Edit {
  std::string before;
  std::optional<std::string> replacement;
  /// The token, and all up to and including this one, give way to the replacement.
  clang::SourceLocation through;
  /// What begins and ends with the token, such as a call around the expression that it is part of.
  std::string opens = {};
  std::string closes = {};
};
using Edits = std::map<clang::SourceLocation, Edit>;

/// Calls `visit` for a statement and for all below it, parents first.
template <class Visit>
void for_each_node(const clang::Stmt* statement, const Visit& visit) {
  std::vector<const clang::Stmt*> waiting{statement};
  while (!waiting.empty()) {
    const clang::Stmt* next = waiting.back();
    waiting.pop_back();
    if (next == nullptr) continue;
    visit(*next);
    waiting.insert(waiting.end(), next->child_begin(), next->child_end());
  }
}

}  // namespace ossicle::rewriter
