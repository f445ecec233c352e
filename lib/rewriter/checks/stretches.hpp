#pragma once

#include "rewriter/checks/editor.hpp"
#include "rewriter/checks/ranges.hpp"

namespace ossicle::rewriter {

/// A loop that may end in any round is not unrolled, and its reads then wait for each other. So a
/// counted one asks only now and then whether a check has failed:
///
///   for (int k = 0; k < n; ++k)
/// becomes
///   for (int k = 0; passed && (left = min(n - k, 4096)) != 0;) for (; left != 0; --left, ++k)
///
/// An index that grows with the counter is then checked once for such a stretch.
class Stretches {
 public:
  /// So many rounds take no time, even if all of them are in vain.
  static constexpr std::uint64_t rounds = 4096;

  /// The values that an index takes in a stretch, as an `osc_check_run` at the loop's head.
  struct Run {
    const clang::ForStmt* loop;
    std::string code;
  };

  Stretches(const Code& code, const Ranges& ranges, Editor& editor, const Loops& unrolled,
            bool is_pure);

  /// Whether all work-items must go through it, since it holds a barrier or the like.
  bool is_collective(const clang::Stmt& node) const { return collective_.contains(&node); }
  /// Whether it needs no test, being short or about to be unrolled.
  bool is_short(const clang::Stmt& loop) const;
  bool can_cut(const clang::ForStmt& loop);

  /// For an index that each round uses, into a container that the loop does not change.
  std::optional<Run> run_of(const clang::Expr& index, const clang::Expr& container);
  /// A stretch runs only if `check` is true.
  void require(const Run& run, const std::string& check) {
    cuts_[run.loop].checks += " && " + check;
  }

  void cut(const clang::ForStmt& loop, const std::string& passed);

 private:
  struct Cut {
    std::optional<bool> is_possible;
    /// No round ends early.
    bool is_straight = false;
    std::optional<Changes> changes;
    std::string left;
    std::string checks;
  };

  bool stays_the_same(const clang::Expr& limit, const clang::ForStmt& loop) const;
  const clang::ForStmt* loop_around(const clang::Stmt& node) const;
  std::string invariant_variable(const clang::Expr& value, const clang::ForStmt& loop) const;
  std::string copy_of(const clang::Expr& given, const clang::ForStmt& loop, bool grows,
                      int depth) const;
  const std::string& left_in(const clang::ForStmt& loop);

  const Code& code_;
  const Ranges& ranges_;
  Editor& editor_;
  const Loops& unrolled_;
  bool is_pure_;
  Nodes collective_;
  /// The loops that a `break` leaves.
  Nodes broken_;
  std::map<const clang::ForStmt*, Cut> cuts_;
};

}  // namespace ossicle::rewriter
