#include "rewriter/checks/ranges.hpp"

#include <bit>

namespace ossicle::rewriter {
namespace {

using clang::BinaryOperator;
using clang::Expr;
using clang::QualType;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

/// All values of a type. Those of `ulong` are more than an interval holds.
Possible whole(const clang::ASTContext& ast, QualType type) {
  if (!type->isIntegerType()) return std::nullopt;
  if (type->isBooleanType()) return Interval{0, 1};
  const bool is_signed = type->isSignedIntegerOrEnumerationType();
  const std::uint64_t bits = ast.getTypeSize(type) - (is_signed ? 1 : 0);
  if (bits > 63) return std::nullopt;
  const auto most = static_cast<std::int64_t>((std::uint64_t{1} << bits) - 1);
  return Interval{is_signed ? -most - 1 : 0, most};
}

bool is_natural(const Possible& value) { return value && value->low >= 0; }

/// The operands of a chain of `&&` or of commas.
void collect(const Expr* expression, clang::BinaryOperatorKind link,
             std::vector<const Expr*>& all) {
  if (expression == nullptr) return;
  const auto* pair = dyn_cast<BinaryOperator>(expression->IgnoreParens());
  if (pair == nullptr || pair->getOpcode() != link)
    return all.push_back(expression->IgnoreParens());
  collect(pair->getLHS(), link, all);
  collect(pair->getRHS(), link, all);
}

}  // namespace

Ranges::Ranges(const Code& code) : code_(code) {
  for (const Body& body : code.bodies()) {
    body_ = &body;
    for (const clang::ParmVarDecl* parameter : body.function->parameters()) {
      if (body.calls.empty() || !keeps(*parameter)) continue;
      const unsigned k = parameter->getFunctionScopeIndex();
      Possible all = of(*body.calls[0]->getArg(k));
      for (const clang::CallExpr* call : body.calls) all = either(all, of(*call->getArg(k)));
      variables_[parameter] = all;
    }
    visit(body.function->getBody());
  }
}

bool Ranges::is_below(const Expr& expression, std::uint64_t count) const {
  const Possible value = of(expression);
  return is_natural(value) && static_cast<std::uint64_t>(value->high) < count;
}

const Count* Ranges::count_of(const Stmt& loop) const {
  const auto found = counts_.find(&loop);
  return found != counts_.end() ? &found->second : nullptr;
}

bool Ranges::keeps(const clang::VarDecl& variable) const {
  if (variable.getType().getAddressSpace() == clang::LangAS::opencl_constant) return true;
  return variable.hasLocalStorage() && !body_->jumps && !body_->changes.touches(&variable);
}

void Ranges::visit(const Stmt* node) {
  if (node == nullptr) return;
  if (const auto* loop = dyn_cast<clang::ForStmt>(node)) return visit_loop(*loop);
  if (const auto* statement = dyn_cast<clang::DeclStmt>(node)) return declare(*statement);
  for (const Stmt* child : node->children()) {
    if (code_.is_evaluated(child)) visit(child);
  }
  const auto* expression = dyn_cast<Expr>(node);
  if (expression == nullptr || !expression->isPRValue() || !expression->getType()->isIntegerType())
    return;
  const Possible value = as_type(code_.ast(), evaluate(*expression), expression->getType());
  known_[expression] = value ? value : whole(code_.ast(), expression->getType());
}

void Ranges::declare(const clang::DeclStmt& statement) {
  for (const clang::Decl* declaration : statement.decls()) {
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || !code_.is_evaluated(variable->getInit())) continue;
    visit(variable->getInit());
    if (keeps(*variable) && !code_.may_be_skipped(statement))
      variables_[variable] = of(*variable->getInit());
  }
}

void Ranges::visit_loop(const clang::ForStmt& loop) {
  for (const Stmt* clause :
       std::array<const Stmt*, 3>{loop.getInit(), loop.getCond(), loop.getInc()})
    visit(clause);
  const std::optional<Count> count = body_->jumps ? std::nullopt : find_count(loop);
  if (count) {
    counts_.emplace(&loop, *count);
    variables_[count->counter] = count->values;
    if (count->is_safe) safe_.insert(count->step);
  }
  visit(loop.getBody());
  if (count) variables_.erase(count->counter);
}

Possible Ranges::first_value(const Stmt* clause, const clang::VarDecl& counter) const {
  if (const auto* statement = dyn_cast_or_null<clang::DeclStmt>(clause)) {
    const bool sets = llvm::is_contained(statement->decls(), &counter) && counter.hasInit();
    return sets && !Changes({clause}).touches(&counter) ? of(*counter.getInit()) : std::nullopt;
  }
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(clause);
  const bool sets = assignment != nullptr && assignment->getOpcode() == clang::BO_Assign &&
                    named_variable(*assignment->getLHS()) == &counter;
  return sets ? of(*assignment->getRHS()) : std::nullopt;
}

std::optional<Count> Ranges::find_count(const clang::ForStmt& loop) const {
  std::vector<const Expr*> tests, steps;
  collect(loop.getCond(), clang::BO_LAnd, tests);
  collect(loop.getInc(), clang::BO_Comma, steps);
  const auto* test = tests.empty() ? nullptr : dyn_cast<BinaryOperator>(tests[0]);
  if (test == nullptr || !test->isRelationalOp() || steps.empty()) return std::nullopt;
  const clang::VarDecl* counter = named_variable(*test->getLHS()->IgnoreParenImpCasts());
  if (counter == nullptr || !counter->hasLocalStorage() || !counter->getType()->isIntegerType() ||
      !test->getLHS()->getType()->isIntegerType() || body_->changes.escaped.contains(counter) ||
      Changes({loop.getCond(), loop.getBody()}).touches(counter)) {
    return std::nullopt;
  }
  std::erase_if(steps, [&](const Expr* step) { return !Changes({step}).touches(counter); });
  const Expr* target = steps.size() == 1 ? assigned_by(*steps[0]) : nullptr;
  if (target == nullptr || named_variable(*target) != counter) return std::nullopt;

  std::int64_t stride = 0;
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(steps[0])) {
    stride = unary->isIncrementOp() ? 1 : -1;
  } else if (const auto* sum = llvm::cast<BinaryOperator>(steps[0]);
             is_below(*sum->getRHS(), 1 << 30) && of(*sum->getRHS())->is_exact() &&
             !Changes({sum->getRHS()}).touches(counter)) {
    const std::int64_t amount = of(*sum->getRHS())->low;
    stride = sum->getOpcode() == clang::BO_AddAssign   ? amount
             : sum->getOpcode() == clang::BO_SubAssign ? -amount
                                                       : 0;
  }
  const clang::BinaryOperatorKind kind = test->getOpcode();
  const bool rises = kind == clang::BO_LT || kind == clang::BO_LE;
  if (stride == 0 || rises != (stride > 0)) return std::nullopt;

  Count count{counter, test, steps[0], stride, false, std::nullopt};
  const Possible limit = of(*test->getRHS());
  const Possible first = first_value(loop.getInit(), *counter);
  const Interval room = whole(code_.ast(), counter->getType()).value_or(Interval{0, INT64_MAX});
  // A negative counter would be compared as a large number.
  const bool keeps_sign = test->getLHS()->getType()->isSignedIntegerType() || room.low == 0 ||
                          (rises && is_natural(first));
  const std::int64_t past = kind == clang::BO_LT ? 1 : kind == clang::BO_GT ? -1 : 0;
  count.is_safe = limit && keeps_sign &&
                  (rises ? limit->high <= room.high - (stride - past)
                         : limit->low >= room.low - (stride - past));
  if (count.is_safe && first && (rises ? first->low < limit->high : first->high > limit->low)) {
    count.values =
        rises ? Interval{first->low, limit->high - past} : Interval{limit->low - past, first->high};
    count.is_constant = first->is_exact() && limit->is_exact();
  }
  return count;
}

Possible Ranges::load(const Expr& lvalue) const {
  const clang::VarDecl* variable = named_variable(lvalue);
  if (variable != nullptr && variable->hasLocalStorage()) return variables_.lookup(variable);
  // An index that fails its check reads the first element.
  const auto place = [&](const Expr& index) {
    const auto* element = llvm::cast<clang::ArraySubscriptExpr>(code_.parent(index));
    const bool fits = is_below(index, code_.length_of(*decayed_array(*element->getBase())));
    return fits ? of(index) : std::nullopt;
  };
  return initial_value(
      code_.ast(), lvalue, [&](const clang::VarDecl& table) { return keeps(table); }, place);
}

Possible Ranges::binary(const BinaryOperator& operation) const {
  const Possible a = of(*operation.getLHS());
  const Possible b = of(*operation.getRHS());
  const clang::BinaryOperatorKind kind = operation.getOpcode();
  if (kind == clang::BO_Comma || kind == clang::BO_Assign) return b;
  if (operation.isLogicalOp()) return Interval{0, 1};
  const auto bits = static_cast<std::int64_t>(code_.ast().getTypeSize(operation.getType()));
  const bool shifts_within = is_natural(b) && b->high < bits;
  if (operation.isShiftOp() && !shifts_within) return std::nullopt;
  if (const Possible result = combine(kind, a, b)) return result;

  if (kind == clang::BO_And && (is_natural(a) || is_natural(b))) {
    return Interval{
        0, std::min(is_natural(a) ? a->high : INT64_MAX, is_natural(b) ? b->high : INT64_MAX)};
  }
  if (kind == clang::BO_Rem && b && b->low > 0) {
    const bool keeps_sign = is_natural(a) || operation.getType()->isUnsignedIntegerType();
    return Interval{keeps_sign ? 0 : 1 - b->high, b->high - 1};
  }
  if (!is_natural(a) || !is_natural(b)) return std::nullopt;
  if (kind == clang::BO_Shr) return Interval{a->low >> b->high, a->high >> b->low};
  if (kind == clang::BO_Div && b->low > 0) return Interval{a->low / b->high, a->high / b->low};
  if (kind == clang::BO_Shl && b->high < 31)
    return combine(clang::BO_Mul, a, Interval{1 << b->low, 1 << b->high});
  if (kind != clang::BO_Or && kind != clang::BO_Xor) return std::nullopt;
  const auto width = std::bit_width(static_cast<std::uint64_t>(a->high | b->high));
  return Interval{0, static_cast<std::int64_t>((std::uint64_t{1} << width) - 1)};
}

/// Notes an operation whose mathematical result fits its type.
Possible Ranges::exact(const Expr& operation, const Possible& result) {
  if (result && as_type(code_.ast(), result, operation.getType()) == result)
    safe_.insert(&operation);
  return result;
}

Possible Ranges::evaluate(const Expr& expression) {
  if (const auto* brackets = dyn_cast<clang::ParenExpr>(&expression))
    return of(*brackets->getSubExpr());
  if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) {
    const bool loads = cast->getCastKind() == clang::CK_LValueToRValue;
    return loads ? load(*cast->getSubExpr()) : of(*cast->getSubExpr());
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(&expression))
    return exact(expression, binary(*operation));
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression))
    return either(of(*choice->getTrueExpr()), of(*choice->getFalseExpr()));
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
    const Possible operand = of(*unary->getSubExpr());
    if (unary->getOpcode() == clang::UO_LNot) return Interval{0, 1};
    if (unary->getOpcode() == clang::UO_Plus) return operand;
    if (unary->getOpcode() != clang::UO_Minus) return std::nullopt;
    return exact(expression, combine(clang::BO_Sub, exactly(0), operand));
  }
  if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) {
    if (call->getDirectCallee() == nullptr || code_.callee_of(*call)) return std::nullopt;
    std::vector<Possible> arguments;
    for (const Expr* argument : call->arguments()) arguments.push_back(of(*argument));
    return call_built_in(code_.ast(), *call->getDirectCallee(), arguments);
  }
  // The size of a pointer is the device's own.
  const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&expression);
  const bool is_plain =
      size != nullptr ? !size->getTypeOfArgument()->isPointerType() : expression.children().empty();
  Expr::EvalResult constant;
  if (!is_plain || !expression.EvaluateAsInt(constant, code_.ast())) return std::nullopt;
  return exactly(constant.Val.getInt().extOrTrunc(64).getSExtValue());
}

}  // namespace ossicle::rewriter
