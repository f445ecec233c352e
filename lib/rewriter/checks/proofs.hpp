#pragma once

#include "rewriter/checks/ranges.hpp"

namespace ossicle::rewriter {

/// A view's members, by `Axis`.
inline constexpr std::array size_names{"size", "columns", "rows", "planes"};

/// The indices of a call of the prelude's `get`, `set` or `at`, the column first. It is empty for
/// other calls, and for a snippet's views.
std::vector<const clang::Expr*> indices_of(const clang::CallExpr& call);

/// Compares indices with the sizes of the entry's containers, which `Ranges` knows nothing of. It
/// uses the tests that lead to an access, and premises that the host tests before each launch.
///
///   float func(IndexPoint p, float_matrix_t u) { return p.x > 0 ? get(u, p.y, p.x - 1) : 0; }
/// needs no check if `p` is a position in a grid that is no larger than `u`.
///
/// The answers are hints, which go with the number of a site; see `osc_check_below`.
class Proofs {
 public:
  Proofs(const Code& code, const Ranges& ranges) : code_(code), ranges_(ranges) {}

  /// Takes note of an index that is checked elsewhere.
  void grant(const clang::Expr& index) { granted_.insert(&index); }

  /// For all of `indices_of(call)`.
  std::uint32_t hints_for(const clang::CallExpr& call);
  /// For an index from the beginning of a container, in elements of that many bytes.
  std::uint32_t hints_for(const clang::Expr& pointer, const clang::Expr* index,
                          std::uint64_t bytes);

  /// The entry's parameter whose row an index is, provided that rows stay `Premise::margin` below
  /// the largest `int`.
  const clang::VarDecl* row_of(const clang::Expr& index) const {
    const std::optional<Sum> sum = sum_of(index);
    return sum && sum->offset == 0 && position_axis(sum->atom) == Axis::rows ? sum->atom.variable
                                                                             : nullptr;
  }

  const std::vector<Premise>& premises() const { return premises_; }

 private:
  /// A variable that keeps its value, or a member of one. Without a variable it is 0.
  struct Atom {
    const clang::VarDecl* variable = nullptr;
    const clang::FieldDecl* member = nullptr;

    bool operator==(const Atom&) const = default;
  };
  struct Sum {
    Atom atom;
    std::int64_t offset = 0;
  };
  /// `low + gap <= high`.
  struct Fact {
    Atom low;
    std::int64_t gap;
    Atom high;
  };

  const clang::Expr* definition(const clang::Expr& use) const;
  bool is_steady(const clang::Expr& use) const;
  const clang::ParmVarDecl* given_as(const clang::Expr& value) const;
  std::optional<Axis> position_axis(const Atom& atom) const;
  std::optional<Sum> sum_of(const clang::Expr& value, int depth = 0) const;
  std::optional<Sum> load(const clang::Expr& lvalue, int depth) const;
  void learn(const clang::Expr& test, bool holds, std::vector<Fact>& facts) const;
  std::vector<Fact> facts_at(const clang::Stmt& node) const;
  std::uint32_t hint(const clang::Expr& index, const Atom& size, std::optional<Premise> premise);
  std::uint32_t assume(Premise premise);

  const Code& code_;
  const Ranges& ranges_;
  std::vector<Premise> premises_;
  Nodes granted_;
  /// The containers that premises are about, in the order of their first.
  std::vector<std::size_t> containers_;
};

}  // namespace ossicle::rewriter
