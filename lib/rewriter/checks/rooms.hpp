#pragma once

#include "rewriter/checks/ranges.hpp"

namespace ossicle::rewriter {

/// What is known of a pointer before the function runs.
struct Room {
  /// At least these many bytes of its variable or container follow it.
  std::uint64_t bytes = 0;
  /// It points at the very beginning.
  bool at_start = false;
};

/// Follows pointers that never change, through variables and calls.
///
///   void add(float* total, float v) { *total += v; }   ... add(&sum, v) ...
/// has 4 bytes at `total`, so that access needs no check.
class Rooms {
 public:
  Rooms(const Code& code, const Ranges& ranges);

  Room of(const clang::Expr& pointer) const;

 private:
  bool is_within_object(const clang::Expr& lvalue) const;

  const Code& code_;
  const Ranges& ranges_;
  llvm::DenseMap<const clang::VarDecl*, Room> variables_;
};

/// The one pointer in a struct such as a view, which then goes wherever the struct goes. Null if
/// there is none or more.
const clang::FieldDecl* only_pointer(clang::QualType type);

/// The variable that holds a pointer, for `p`, or for `v` and `v.data` if that is its only one.
const clang::VarDecl* holder_of(const clang::Expr& lvalue);

/// What a list in braces gives such a variable's pointer; null for nothing.
const clang::Expr* pointer_in(const clang::InitListExpr& list);

/// The object whose address an expression takes, with `&` or as an array; else null.
const clang::Expr* addressed_by(const clang::Expr& pointer);

}  // namespace ossicle::rewriter
