#pragma once

#include "rewriter/checks/code.hpp"

namespace ossicle::rewriter {

/// A `for` loop whose counter nothing changes but its own third clause, by a constant step towards
/// the limit that it is compared with.
struct Count {
  const clang::VarDecl* counter;
  const clang::BinaryOperator* comparison;
  const clang::Expr* step;
  std::int64_t stride;
  /// The step cannot overflow.
  bool is_safe;
  /// The counter's values in the body.
  Possible values;
  /// Its first value and its limit are constants.
  bool is_constant = false;
};

/// What each integer expression may be, whatever the inputs and wherever it is called from. It
/// knows constants, narrow types, masks, variables that never change and the counters of loops.
///
///   for (int k = 0; k < 4; ++k) sum += table[2 * k + (x & 1)];
/// has an index from 0 to 7.
class Ranges {
 public:
  explicit Ranges(const Code& code);

  Possible of(const clang::Expr& expression) const { return known_.lookup(&expression); }
  /// Whether it is from 0 to below `count`.
  bool is_below(const clang::Expr& expression, std::uint64_t count) const;
  /// For signed arithmetic.
  bool may_overflow(const clang::Expr& operation) const { return !safe_.contains(&operation); }
  /// Null if the loop is not of that form.
  const Count* count_of(const clang::Stmt& loop) const;

 private:
  void visit(const clang::Stmt* node);
  void visit_loop(const clang::ForStmt& loop);
  void declare(const clang::DeclStmt& statement);
  std::optional<Count> find_count(const clang::ForStmt& loop) const;
  Possible first_value(const clang::Stmt* clause, const clang::VarDecl& counter) const;
  Possible evaluate(const clang::Expr& expression);
  Possible load(const clang::Expr& lvalue) const;
  Possible binary(const clang::BinaryOperator& operation) const;
  Possible exact(const clang::Expr& operation, const Possible& result);
  bool keeps(const clang::VarDecl& variable) const;

  const Code& code_;
  const Body* body_ = nullptr;
  llvm::DenseMap<const clang::Expr*, Possible> known_;
  llvm::DenseMap<const clang::VarDecl*, Possible> variables_;
  llvm::DenseSet<const clang::Expr*> safe_;
  std::map<const clang::Stmt*, Count> counts_;
};

}  // namespace ossicle::rewriter
