#pragma once

#include "rewriter/checks/channel.hpp"
#include "rewriter/checks/rooms.hpp"

namespace ossicle::rewriter {

/// Has pointers carry the extent of the container or variable that they came from, in hidden
/// variables and parameters. Only those that a check asks about get one.
///
///   global float* p = low ? a : b + 1;
/// becomes
///   global float* p = low ? (of_p = of_a, a) : (of_p = of_b, b) + 1;
///
/// A pointer that has been in memory or in an integer has no origin. It is checked against all
/// containers of the call, and all variables whose address has been taken.
class Origins {
 public:
  Origins(const Code& code, Editor& editor, Channel& channel);

  /// The name of an `osc_check_extent` that is right once the expression has been evaluated.
  std::string extent_of(const clang::Expr& pointer);

  /// Follows the variables and results that have been asked about.
  void finish();

 private:
  const clang::VarDecl* followed_holder(const clang::Expr& lvalue) const;
  std::string shadow_of(const clang::VarDecl& variable, const Body& body);
  void follow(const clang::VarDecl& variable, const Body& body);
  /// Makes the evaluation of a pointer leave its extent in `target`.
  void track(const clang::Expr& given, const std::string& target);
  void track_address(const clang::Expr& pointer, const std::string& target);
  void track_assignment(const clang::BinaryOperator& assignment, const std::string& target);
  void set_before(const clang::Expr& pointer, const std::string& target, const std::string& extent);
  std::string extent_at_entry(const clang::ParmVarDecl& parameter) const;
  void list_all(const std::string& space);

  const Code& code_;
  Editor& editor_;
  Channel& channel_;
  std::multimap<const clang::VarDecl*, const clang::BinaryOperator*> assignments_;
  std::map<const clang::Expr*, std::string> extents_;
  std::map<const clang::VarDecl*, std::string> shadows_;
  std::vector<std::pair<const clang::VarDecl*, const Body*>> waiting_;
  /// The functions whose result is asked about, and where each call leaves its extent.
  std::set<const Body*> returning_;
  std::map<const clang::CallExpr*, std::string> results_;
  /// The address spaces with a pointer of no origin.
  std::set<std::string> searched_;
};

}  // namespace ossicle::rewriter
