#pragma once

#include <deque>

#include "rewriter/passes.hpp"
#include "rewriter/variables.hpp"

namespace ossicle::rewriter {

/// A function that the entry may run.
struct Body {
  const clang::FunctionDecl* function;
  /// What is evaluated when it runs, each node before those below it.
  std::vector<const clang::Stmt*> nodes = {};
  /// The calls of it.
  std::vector<const clang::CallExpr*> calls = {};
  Changes changes;
  /// Control may enter a statement other than at its top.
  bool jumps;
  /// It is the prelude's, or wraps the user's function. Its indices are right by construction.
  bool is_own;
};

using Nodes = llvm::DenseSet<const clang::Stmt*>;

/// The functions that the entry may run, with the links that Clang's tree lacks.
class Code {
 public:
  Code(const Unit& unit, const Functions& functions);

  const Unit& unit() const { return unit_; }
  const clang::ASTContext& ast() const { return unit_.ast; }

  /// Each before those that it calls, so the entry is first.
  const std::deque<Body>& bodies() const { return bodies_; }
  const Body& entry() const { return bodies_.front(); }
  const Body& body_of(const clang::Stmt& node) const { return *links_.find(&node)->second.body; }
  /// Null for a call of a built-in function.
  const Body* callee_of(const clang::CallExpr& call) const;

  bool is_evaluated(const clang::Stmt* node) const { return links_.count(node) > 0; }
  /// Null for a function's outermost block.
  const clang::Stmt* parent(const clang::Stmt& node) const {
    return links_.find(&node)->second.parent;
  }
  /// The nearest parent that is more than brackets.
  const clang::Stmt* user_of(const clang::Stmt& node) const;
  unsigned depth(const clang::Stmt& node) const { return links_.find(&node)->second.depth; }

  /// Adds a node and all that it runs as a part of, in its own function and in those that call it.
  void add_all_around(const clang::Stmt& node, Nodes& nodes) const;
  /// Whether a jump may pass it, and leave its variables without their first values.
  bool may_be_skipped(const clang::DeclStmt& statement) const;

  /// Both are 0 where the type does not say.
  std::uint64_t size_of(clang::QualType type) const;
  std::uint64_t length_of(const clang::Expr& array) const;

 private:
  struct Link {
    const clang::Stmt* parent;
    const Body* body;
    unsigned depth;
  };

  void link(Body& body);

  const Unit& unit_;
  std::deque<Body> bodies_;
  std::map<const clang::FunctionDecl*, Body*> by_function_;
  llvm::DenseMap<const clang::Stmt*, Link> links_;
};

/// `global`, `constant`, `local` or `private`.
std::string space_of(clang::QualType type);

/// The name of the function that is called, if that has one.
llvm::StringRef callee_name(const clang::CallExpr& call);

/// The array, if an expression is one that has decayed to a pointer.
const clang::Expr* decayed_array(const clang::Expr& pointer);

/// The pointer through which `p[i]`, `*p` or `p->x` reaches memory; null for anything else.
const clang::Expr* pointer_of(const clang::Expr& lvalue);

}  // namespace ossicle::rewriter
