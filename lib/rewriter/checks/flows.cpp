#include "rewriter/checks/flows.hpp"

#include <clang/AST/ParentMap.h>

#include "rewriter/variables.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using clang::Stmt;
using clang::VarDecl;
using llvm::dyn_cast;

/// The variables that are only ever read, or changed by a statement of their own.
std::set<const VarDecl*> plain_variables(Stmt* body) {
  const clang::ParentMap parents(body);
  std::set<const VarDecl*> plain, others;
  for_each_node(body, [&](const Stmt& node) {
    const auto* use = dyn_cast<clang::DeclRefExpr>(&node);
    const VarDecl* variable = use != nullptr ? named_variable(*use) : nullptr;
    if (variable == nullptr) return;
    const auto* user = llvm::dyn_cast_or_null<Expr>(parents.getParentIgnoreParens(use));
    const auto* cast = llvm::dyn_cast_or_null<clang::CastExpr>(user);
    const auto* binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(user);
    const auto* unary = llvm::dyn_cast_or_null<clang::UnaryOperator>(user);
    const bool reads = cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue;
    const bool changes = (binary != nullptr && binary->isAssignmentOp()) ||
                         (unary != nullptr && unary->isIncrementDecrementOp());
    const bool fits = variable->hasLocalStorage() &&
                      (variable->getType()->isRealType() || variable->getType()->isVectorType()) &&
                      !(variable->hasInit() && llvm::isa<clang::InitListExpr>(variable->getInit()));
    (fits && (reads || (changes && !parents.isConsumedExpr(user))) ? plain : others)
        .insert(variable);
  });
  std::erase_if(plain, [&](const VarDecl* variable) { return others.contains(variable); });
  return plain;
}

}  // namespace

Flows flows_in(clang::Stmt* body) {
  const std::set<const VarDecl*> plain = plain_variables(body);
  const auto if_plain = [&](const VarDecl* variable) {
    return plain.contains(variable) ? variable : nullptr;
  };
  const auto is_pointer = [](const Expr* argument) { return argument->getType()->isPointerType(); };
  Flows flows{{body, nullptr}};
  for (std::size_t k = 0; k < flows.size(); ++k) {
    const Stmt* node = flows[k].first;
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(node)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<VarDecl>(declaration);
        if (variable != nullptr && variable->hasInit())
          flows.emplace_back(variable->getInit(), if_plain(variable));
      }
      continue;
    }
    const auto* binary = dyn_cast<clang::BinaryOperator>(node);
    const auto* call = dyn_cast<clang::CallExpr>(node);
    if (binary != nullptr && binary->isAssignmentOp()) {
      flows[k].second = if_plain(named_variable(*binary->getLHS()));
    } else if (!llvm::isa<Expr>(node) ||
               (call != nullptr && llvm::any_of(call->arguments(), is_pointer))) {
      flows[k].second = nullptr;
    }
    const VarDecl* target = flows[k].second;
    for (const Stmt* child : node->children()) {
      if (child != nullptr) flows.emplace_back(child, target);
    }
  }
  return flows;
}

const VarDecl* read_by(const Stmt& node) {
  const auto* cast = dyn_cast<clang::CastExpr>(&node);
  return cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue
             ? named_variable(*cast->getSubExpr())
             : nullptr;
}

}  // namespace ossicle::rewriter
