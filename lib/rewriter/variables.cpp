#include "rewriter/variables.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using llvm::dyn_cast;

/// The array, struct or vector that an lvalue is part of, if no pointer lies between them.
const Expr* whole_of(const Expr& lvalue) {
  if (const auto* member = dyn_cast<clang::MemberExpr>(&lvalue)) {
    return member->isArrow() ? nullptr : member->getBase()->IgnoreParens();
  }
  if (const auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(&lvalue)) {
    return lanes->isArrow() ? nullptr : lanes->getBase()->IgnoreParens();
  }
  const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&lvalue);
  const Expr* base = element != nullptr ? element->getBase()->IgnoreParenImpCasts() : nullptr;
  return base != nullptr && base->getType()->isArrayType() ? base : nullptr;
}

const Expr* root_of(const Expr& lvalue) {
  const Expr* whole = whole_of(*lvalue.IgnoreParens());
  return whole != nullptr ? root_of(*whole) : lvalue.IgnoreParens();
}

/// Clang does not always evaluate operations on vectors as OpenCL does: its true is 1, not -1.
bool computes_with_vectors(const Expr& initialiser) {
  bool found = false;
  for_each_node(&initialiser, [&](const clang::Stmt& node) {
    found |= llvm::isa<clang::BinaryOperator, clang::UnaryOperator,
                       clang::AbstractConditionalOperator, clang::DeclRefExpr>(node) &&
             !llvm::cast<Expr>(node).getType()->isScalarType();
  });
  return found;
}

/// The expressions that an lvalue may have been initialised with. Null stands for zeros.
using Initialisers = std::optional<std::vector<const Expr*>>;

struct Lookup {
  const std::function<bool(const clang::VarDecl&)>& keeps;
  const std::function<Possible(const Expr&)>& index;

  Initialisers operator()(const Expr& lvalue) const {
    if (const clang::VarDecl* variable = named_variable(lvalue)) {
      const Expr* initialiser = variable->getAnyInitializer();
      if (initialiser == nullptr || !keeps(*variable)) return std::nullopt;
      return std::vector{initialiser};
    }
    const Expr* whole = whole_of(lvalue);
    const Initialisers lists = whole != nullptr ? (*this)(*whole) : std::nullopt;
    if (!lists || whole->getType()->isUnionType() || whole->getType()->isVectorType()) {
      return std::nullopt;
    }
    const auto* member = dyn_cast<clang::MemberExpr>(&lvalue);
    const Possible places =
        member != nullptr
            ? exactly(llvm::cast<clang::FieldDecl>(member->getMemberDecl())->getFieldIndex())
            : index(*llvm::cast<clang::ArraySubscriptExpr>(lvalue).getIdx());

    std::vector<const Expr*> found;
    for (const Expr* given : *lists) {
      const auto* list = llvm::dyn_cast_or_null<clang::InitListExpr>(given);
      if (list == nullptr && given != nullptr && !llvm::isa<clang::ImplicitValueInitExpr>(given)) {
        return std::nullopt;
      }
      if (list != nullptr && list->isStringLiteralInit()) return std::nullopt;
      const std::int64_t count = list != nullptr ? list->getNumInits() : 0;
      const Interval wanted = places.value_or(Interval{0, count});
      for (std::int64_t k = std::max<std::int64_t>(wanted.low, 0); k <= wanted.high && k < count;
           ++k) {
        found.push_back(list->getInit(static_cast<unsigned>(k)));
      }
      if (wanted.high >= count) found.push_back(nullptr);
    }
    return found;
  }
};

}  // namespace

Changes::Changes(std::initializer_list<const clang::Stmt*> statements) {
  // Parents are visited first, so they have explained a name by the time that it is reached.
  std::set<const Expr*> explained;
  for (const clang::Stmt* statement : statements) {
    for_each_node(statement, [&](const clang::Stmt& node) {
      const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&node);
      if (cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue) {
        explained.insert(root_of(*cast->getSubExpr()));
      } else if (const Expr* target = assigned_by(node)) {
        explained.insert(root_of(*target));
        assigned.insert(named_variable(*root_of(*target)));
      } else if (const auto* name = dyn_cast<clang::DeclRefExpr>(&node)) {
        if (!explained.contains(name)) escaped.insert(named_variable(*name));
      }
    });
  }
  assigned.erase(nullptr);
  escaped.erase(nullptr);
}

bool has_jumps(const clang::Stmt& body) {
  std::set<const clang::Stmt*> plain_cases;
  bool jumps = false;
  for_each_node(&body, [&](const clang::Stmt& node) {
    jumps |= llvm::isa<clang::LabelStmt, clang::StmtExpr>(node) ||
             (llvm::isa<clang::SwitchCase>(node) && !plain_cases.contains(&node));
    const auto* choice = dyn_cast<clang::SwitchStmt>(&node);
    const clang::Stmt* cases = choice != nullptr                    ? choice->getBody()
                               : llvm::isa<clang::SwitchCase>(node) ? &node
                                                                    : nullptr;
    if (cases == nullptr) return;
    if (llvm::isa<clang::CompoundStmt, clang::SwitchCase>(cases))
      plain_cases.insert(cases->child_begin(), cases->child_end());
    plain_cases.insert(cases);
  });
  return jumps;
}

const clang::VarDecl* named_variable(const Expr& expression) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(expression.IgnoreParens());
  return name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

const Expr* assigned_by(const clang::Stmt& node) {
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&node)) {
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(&node);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

Possible initial_value(const clang::ASTContext& ast, const Expr& lvalue,
                       const std::function<bool(const clang::VarDecl&)>& keeps,
                       const std::function<Possible(const Expr&)>& index) {
  const Expr* bare = lvalue.IgnoreParens();
  llvm::SmallVector<std::uint32_t, 4> lanes;
  if (const auto* vector = dyn_cast<clang::ExtVectorElementExpr>(bare)) {
    vector->getEncodedElementAccess(lanes);
    bare = whole_of(*vector);
  }
  const Initialisers found = bare != nullptr ? Lookup{keeps, index}(*bare) : std::nullopt;
  if (!found) return std::nullopt;

  const auto value_of = [&](const Expr* initialiser) -> Possible {
    if (initialiser == nullptr) return exactly(0);
    if (computes_with_vectors(*initialiser)) return std::nullopt;
    Expr::EvalResult result;
    if (!initialiser->EvaluateAsRValue(result, ast) || result.HasSideEffects) return std::nullopt;
    const bool has_lane =
        !lanes.empty() && result.Val.isVector() && lanes[0] < result.Val.getVectorLength();
    const clang::APValue& value = has_lane ? result.Val.getVectorElt(lanes[0]) : result.Val;
    if (!value.isInt() || (value.getInt().isUnsigned() && value.getInt().getActiveBits() > 63)) {
      return std::nullopt;
    }
    return exactly(value.getInt().getExtValue());
  };
  Possible all = found->empty() ? std::nullopt : value_of(found->front());
  for (const Expr* initialiser : *found) all = either(all, value_of(initialiser));
  return all;
}

}  // namespace ossicle::rewriter
