#pragma once

#include <functional>

#include "rewriter/intervals.hpp"
#include "rewriter/unit.hpp"

namespace ossicle::rewriter {

using Variables = std::set<const clang::VarDecl*>;

/// What some statements do to variables, other than read them.
struct Changes {
  explicit Changes(std::initializer_list<const clang::Stmt*> statements);

  bool touches(const clang::VarDecl* variable) const {
    return assigned.contains(variable) || escaped.contains(variable);
  }

  Variables assigned;
  /// Those whose address may be kept.
  Variables escaped;
};

/// Whether control may enter a statement other than at its top or at a switch's own level.
bool has_jumps(const clang::Stmt& body);

/// The variable that an expression names, if it is just a name.
const clang::VarDecl* named_variable(const clang::Expr& expression);

/// The target of an assignment, `++` or `--`; null for other statements.
const clang::Expr* assigned_by(const clang::Stmt& node);

/// The value of a constant that is written in a variable's initialiser, such as `table[k].x`.
/// `keeps` says whether a variable keeps its first value, and `index` evaluates a subscript.
Possible initial_value(const clang::ASTContext& ast, const clang::Expr& lvalue,
                       const std::function<bool(const clang::VarDecl&)>& keeps,
                       const std::function<Possible(const clang::Expr&)>& index);

}  // namespace ossicle::rewriter
