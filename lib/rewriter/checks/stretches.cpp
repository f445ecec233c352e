#include "rewriter/checks/stretches.hpp"

#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::BinaryOperator;
using clang::Expr;
using clang::ForStmt;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

constexpr int deepest_index = 12;

bool waits_for_group(const Code& code, const Stmt& node) {
  const auto* call = dyn_cast<clang::CallExpr>(&node);
  if (call == nullptr || code.callee_of(*call)) return isa<clang::AsmStmt>(node);
  const std::string_view name = callee_name(*call);
  return name == "barrier" || (!name.starts_with("get_") && name.find("_group") != name.npos);
}

bool names(const Expr& value, const clang::VarDecl* variable) {
  bool found = false;
  for_each_node(&value, [&](const Stmt& node) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(&node);
    found |= name != nullptr && name->getDecl() == variable;
  });
  return found;
}

}  // namespace

Stretches::Stretches(const Code& code, const Ranges& ranges, Editor& editor, const Loops& unrolled,
                     bool is_pure)
    : code_(code), ranges_(ranges), editor_(editor), unrolled_(unrolled), is_pure_(is_pure) {
  for (const Body& body : code.bodies()) {
    for (const Stmt* node : body.nodes) {
      if (waits_for_group(code, *node)) code.add_all_around(*node, collective_);
      if (!isa<clang::BreakStmt>(node)) continue;
      while (!isa<ForStmt, clang::WhileStmt, clang::DoStmt, clang::SwitchStmt>(node))
        node = code.parent(*node);
      broken_.insert(node);
    }
  }
}

bool Stretches::is_short(const Stmt& loop) const {
  const Count* count = ranges_.count_of(loop);
  return unrolled_.contains(&loop) ||
         (count != nullptr && count->values &&
          static_cast<std::uint64_t>(count->values->high) - count->values->low <= rounds);
}

bool Stretches::stays_the_same(const Expr& limit, const ForStmt& loop) const {
  const Changes& inside = *cuts_.at(&loop).changes;
  const Changes& anywhere = code_.body_of(loop).changes;
  bool same = true;
  for_each_node(&limit, [&](const Stmt& node) {
    const auto* part = dyn_cast<Expr>(&node);
    if (part == nullptr || assigned_by(node) || part->getType().isVolatileQualified()) {
      same = false;
    } else if (const clang::VarDecl* variable = named_variable(*part)) {
      same &= !inside.assigned.contains(variable) && !anywhere.escaped.contains(variable);
    } else if (const auto* call = dyn_cast<clang::CallExpr>(part)) {
      const Body* callee = code_.callee_of(*call);
      same &= is_pure_ && (callee == nullptr || callee->is_own);
    } else if (part->getType()->isPointerType() && !part->getType()->isFunctionPointerType()) {
      const std::string space = space_of(part->getType()->getPointeeType());
      same &= space == "constant" || (space == "global" && is_pure_);
    }
  });
  return same;
}

bool Stretches::can_cut(const ForStmt& loop) {
  Cut& cut = cuts_[&loop];
  if (cut.is_possible) return *cut.is_possible;
  const Count* count = ranges_.count_of(loop);
  cut.is_possible = count != nullptr && count->stride == 1 &&
                    count->comparison == loop.getCond()->IgnoreParens() &&
                    code_.size_of(count->counter->getType()) >= sizeof(int) && !is_short(loop) &&
                    !is_collective(loop) && !broken_.contains(&loop) &&
                    !isa<clang::AttributedStmt>(code_.parent(loop));
  if (!*cut.is_possible) return false;
  cut.changes = Changes({loop.getCond(), loop.getInc(), loop.getBody()});
  cut.is_straight = true;
  for_each_node(loop.getBody(), [&](const Stmt& node) {
    cut.is_straight &= !isa<clang::ReturnStmt, clang::ContinueStmt>(node);
  });
  return *(cut.is_possible = stays_the_same(*count->comparison->getRHS(), loop));
}

/// Null unless its body always gets to the node.
const ForStmt* Stretches::loop_around(const Stmt& node) const {
  for (const Stmt* part = &node; code_.parent(*part) != nullptr; part = code_.parent(*part)) {
    const Stmt* whole = code_.parent(*part);
    if (const auto* loop = dyn_cast<ForStmt>(whole))
      return part == loop->getBody() ? loop : nullptr;
    const auto* pair = dyn_cast<BinaryOperator>(whole);
    const bool chooses =
        isa<clang::IfStmt, clang::ConditionalOperator>(whole) || (pair && pair->isLogicalOp());
    const bool runs_all =
        isa<clang::CompoundStmt, clang::DeclStmt, BinaryOperator, clang::UnaryOperator,
            clang::CastExpr, clang::ParenExpr, clang::CallExpr, clang::ArraySubscriptExpr,
            clang::MemberExpr, clang::ExtVectorElementExpr>(whole);
    if (chooses ? part != *whole->child_begin() : !runs_all) return nullptr;
  }
  return nullptr;
}

/// The text of a variable, or of a member of one, that is the same at the loop's head.
std::string Stretches::invariant_variable(const Expr& value, const ForStmt& loop) const {
  const auto* load = dyn_cast<clang::ImplicitCastExpr>(value.IgnoreParens());
  if (load == nullptr || load->getCastKind() != clang::CK_LValueToRValue) return "";
  const std::string name = plain_text(editor_, *load->getSubExpr());
  if (name.empty() || load->getSubExpr()->getType().isVolatileQualified()) return "";
  const Expr* whole = load->getSubExpr()->IgnoreParens();
  while (named_variable(*whole) == nullptr)
    whole = llvm::cast<Expr>(*whole->child_begin())->IgnoreParens();
  const clang::VarDecl* variable = named_variable(*whole);
  const bool is_older = code_.ast().getSourceManager().isBeforeInTranslationUnit(
      variable->getLocation(), loop.getCond()->getBeginLoc());
  const bool is_same = variable->hasLocalStorage() && !cuts_.at(&loop).changes->touches(variable) &&
                       !code_.body_of(loop).changes.escaped.contains(variable);
  return is_older && is_same ? name : "";
}

/// Text for a value that `grows` by one in each round, or else stays the same; empty if it may not.
std::string Stretches::copy_of(const Expr& given, const ForStmt& loop, bool grows,
                               int depth) const {
  const Expr& value = *given.IgnoreParens();
  const clang::VarDecl* counter = ranges_.count_of(loop)->counter;
  if (depth > deepest_index || !value.getType()->isIntegerType()) return "";
  const std::string cast = text('(', editor_.spell(value.getType().getUnqualifiedType()), ')');
  if (isa<clang::IntegerLiteral>(value)) return grows ? "" : editor_.name_at(value.getBeginLoc());
  if (const auto* conversion = dyn_cast<clang::CastExpr>(&value)) {
    const Expr& operand = *conversion->getSubExpr()->IgnoreParens();
    if (conversion->getCastKind() == clang::CK_LValueToRValue) {
      if (!grows) return invariant_variable(value, loop);
      return named_variable(operand) == counter ? plain_text(editor_, operand) : "";
    }
    // A sum that wraps before it is widened would jump.
    const bool keeps = conversion->getCastKind() == clang::CK_NoOp ||
                       (named_variable(*operand.IgnoreParenImpCasts()) == counter &&
                        counter->getType()->isSignedIntegerType() &&
                        code_.size_of(value.getType()) >= code_.size_of(operand.getType()));
    const std::string inner = !grows || keeps ? copy_of(operand, loop, grows, depth + 1) : "";
    return inner.empty() ? "" : text(cast, '(', inner, ')');
  }
  const auto* operation = dyn_cast<BinaryOperator>(&value);
  if (operation == nullptr ||
      !(operation->isAdditiveOp() || (!grows && operation->getOpcode() == clang::BO_Mul)))
    return "";
  const bool on_right =
      grows && operation->getOpcode() == clang::BO_Add && names(*operation->getRHS(), counter);
  const std::string a = copy_of(*operation->getLHS(), loop, grows && !on_right, depth + 1);
  const std::string b = a.empty() ? a : copy_of(*operation->getRHS(), loop, on_right, depth + 1);
  return b.empty() ? b
                   : text(cast, "((ulong)", a, operation->getOpcodeStr().str(), "(ulong)", b, ')');
}

const std::string& Stretches::left_in(const ForStmt& loop) {
  std::string& left = cuts_.at(&loop).left;
  if (left.empty()) left = editor_.variable(code_.body_of(loop), "uint");
  return left;
}

std::optional<Stretches::Run> Stretches::run_of(const Expr& index, const Expr& container) {
  const ForStmt* loop = code_.body_of(index).is_own ? nullptr : loop_around(index);
  if (loop == nullptr || !can_cut(*loop) || !cuts_.at(loop).is_straight ||
      invariant_variable(container, *loop).empty()) {
    return std::nullopt;
  }
  // The widening of the whole is left to the check, which knows where the narrow type ends.
  const Expr* own = index.IgnoreParens();
  if (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(own);
      cast != nullptr && cast->getCastKind() == clang::CK_IntegralCast &&
      code_.size_of(cast->getType()) == 8) {
    own = cast->getSubExpr();
  }
  const std::string first = copy_of(*own, *loop, true, 0);
  if (first.empty()) return std::nullopt;
  const char* most = code_.size_of(own->getType()) == 8      ? "LONG_MAX"
                     : own->getType()->isSignedIntegerType() ? "INT_MAX"
                                                             : "UINT_MAX";
  return Run{loop, text("(osc_check_run){", first, ", ", left_in(*loop), ", ", most, '}')};
}

void Stretches::cut(const ForStmt& loop, const std::string& passed) {
  const BinaryOperator& comparison = *ranges_.count_of(loop)->comparison;
  const std::string& left = left_in(loop);
  const std::string type = describe(code_.unit(), comparison.getLHS()->getType(), {}).name;
  editor_[comparison.getOperatorLoc()].replacement = ",";
  editor_.surround(comparison, text("osc_check_rounds_", type, '('),
                   text(", ", comparison.getOpcode() == clang::BO_LE ? 1 : 0, ", ", rounds, ')'));
  editor_.surround(loop, *loop.getCond(), *loop.getCond(), text(passed, " && (", left, " = "),
                   text(") != 0", cuts_.at(&loop).checks, ";) for (; ", left, " != 0"));
  editor_.surround(loop, *loop.getInc(), *loop.getInc(), text("--", left, ", "), "");
}

}  // namespace ossicle::rewriter
