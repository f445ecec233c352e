#pragma once

#include "rewriter/checks/editor.hpp"
#include "rewriter/checks/proofs.hpp"

namespace ossicle::rewriter {

/// Carries a failed check out of the user's function. The entry keeps an `osc_check_state`, which
/// remembers the first failure, and reports that when it returns. Every function with a check gets
/// a pointer to it, as `osc_checks`. codegen/checks.cl has the other end.
///
/// Keeping the details of a failure costs more than the checks. So a pure function is first run
/// without them, and again if it has failed.
class Channel {
 public:
  Channel(const Code& code, Editor& editor, Proofs& proofs)
      : code_(code), editor_(editor), proofs_(proofs) {}

  /// Makes `node` a place where a check may fail, and returns the arguments that say so. `subject`
  /// is what it indexes. In the prelude, the place is that of the user's call.
  std::string site(const clang::Stmt& node, const clang::Expr* subject = nullptr,
                   std::uint32_t hints = 0);
  std::string site(const Body& body, clang::SourceLocation location, const std::string& subject,
                   std::uint32_t hints = 0);

  /// The name of the pointer to the state, which the function then has.
  const char* state(const Body& body);

  /// Memory of a type's address space that takes a bad access in its place.
  std::string spare(const Body& body, clang::QualType type, std::uint64_t bytes, bool writes);

  bool has_sites() const { return !sites_.empty(); }
  /// Whether a check may fail while the node runs.
  bool may_fail_in(const clang::Stmt& node) const { return fallible_.contains(&node); }

  /// Adds the hidden parameters and arguments, and the entry's reports.
  void finish(Entry kind, Module& module);

 private:
  void report_at_returns(const Module& module);
  void add_second_run(Entry kind, const Module& module);
  void mend_attributes(const clang::FunctionDecl& function, bool inlines);

  const Code& code_;
  Editor& editor_;
  Proofs& proofs_;
  std::vector<Site> sites_;
  std::set<const Body*> with_state_;
  /// The prelude's functions with a check, and the place that each call of them passes.
  std::set<const Body*> with_site_;
  std::map<const clang::CallExpr*, std::string> passed_sites_;
  Nodes fallible_;
  /// By address space.
  std::map<std::string, std::uint64_t> spare_bytes_;
};

/// The kernel's parameter or argument that says how many bytes one of the entry's pointers has.
std::string bytes_of(const clang::ParmVarDecl& pointer);

}  // namespace ossicle::rewriter
