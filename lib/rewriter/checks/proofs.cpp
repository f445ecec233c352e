#include "rewriter/checks/proofs.hpp"

#include "rewriter/checks/rooms.hpp"

namespace ossicle::rewriter {
namespace {

using clang::BinaryOperator;
using clang::Expr;
using clang::Stmt;
using clang::VarDecl;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

// codegen/checks.cl has the same numbers.
enum Hint : std::uint8_t { any_long, any_int, any_uint, proved, first_group };
constexpr unsigned site_bits = 22, hint_bits = 3, groups = 4;

/// A table may well be shorter than its index's type allows, but seldom if that is narrow.
constexpr std::int64_t longest_table = 1 << 16;
/// These bound the time for one access.
constexpr int most_steps = 16;
constexpr std::size_t most_statements = 64;

const Expr* loaded_by(const Expr& value) {
  const auto* cast = dyn_cast<clang::CastExpr>(value.IgnoreParens());
  if (cast == nullptr) return nullptr;
  if (cast->getCastKind() == clang::CK_LValueToRValue) return cast->getSubExpr()->IgnoreParens();
  return cast->getType()->isPointerType() ? loaded_by(*cast->getSubExpr()) : nullptr;
}

bool leaves(const Stmt* statement) {
  if (const auto* block = dyn_cast<clang::CompoundStmt>(statement))
    return !block->body_empty() && leaves(block->body_back());
  return llvm::isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt>(statement);
}

}  // namespace

std::vector<const Expr*> indices_of(const clang::CallExpr& call) {
  const llvm::StringRef name = callee_name(call);
  if (name == "at") return {call.arg_begin() + 1, call.arg_end()};
  if ((name != "get" && name != "set") || only_pointer(call.getArg(0)->getType()) == nullptr)
    return {};
  std::vector<const Expr*> indices(call.arg_begin() + 1, call.arg_end() - (name == "set" ? 1 : 0));
  std::ranges::reverse(indices);
  return indices;
}

/// Whether a variable has one value wherever this use of it counts.
bool Proofs::is_steady(const Expr& use) const {
  const VarDecl* variable = named_variable(use);
  const Body& body = code_.body_of(use);
  if (variable == nullptr || !variable->hasLocalStorage() || body.jumps) return false;
  if (!body.changes.touches(variable)) return true;
  for (const Stmt* part = &use; code_.parent(*part) != nullptr; part = code_.parent(*part)) {
    const auto* loop = dyn_cast<clang::ForStmt>(code_.parent(*part));
    const Count* count = loop != nullptr ? ranges_.count_of(*loop) : nullptr;
    if (count == nullptr || count->counter != variable) continue;
    const auto* first = dyn_cast_or_null<clang::DeclStmt>(loop->getInit());
    return first != nullptr && llvm::is_contained(first->decls(), variable) &&
           (part == loop->getBody() || part == loop->getCond());
  }
  return false;
}

/// What a variable that never changes is set to, or what all of a helper's one call gives it.
const Expr* Proofs::definition(const Expr& use) const {
  const VarDecl& variable = *named_variable(use);
  const Body& body = code_.body_of(use);
  if (body.changes.touches(&variable)) return nullptr;
  if (const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable))
    return body.calls.size() == 1 ? body.calls[0]->getArg(parameter->getFunctionScopeIndex())
                                  : nullptr;
  const Expr* first = variable.getInit();
  const auto* statement =
      code_.is_evaluated(first) ? dyn_cast<clang::DeclStmt>(code_.parent(*first)) : nullptr;
  return statement != nullptr && !code_.may_be_skipped(*statement) ? first : nullptr;
}

/// The parameter of the entry that a view, a point or a pointer is a copy of.
const clang::ParmVarDecl* Proofs::given_as(const Expr& value) const {
  const Expr* lvalue = value.isPRValue() ? loaded_by(value) : value.IgnoreParens();
  for (int step = 0; lvalue != nullptr && step < most_steps; ++step) {
    if (const VarDecl* view = holder_of(*lvalue); view && llvm::isa<clang::MemberExpr>(lvalue))
      lvalue = llvm::cast<clang::MemberExpr>(lvalue)->getBase()->IgnoreParens();
    if (!is_steady(*lvalue)) return nullptr;
    const auto* parameter = dyn_cast<clang::ParmVarDecl>(named_variable(*lvalue));
    if (parameter != nullptr && &code_.body_of(*lvalue) == &code_.entry()) return parameter;
    const Expr* source = definition(*lvalue);
    lvalue = source != nullptr ? loaded_by(*source) : nullptr;
  }
  return nullptr;
}

std::optional<Axis> Proofs::position_axis(const Atom& atom) const {
  if (atom.variable == nullptr ||
      !llvm::is_contained(code_.entry().function->parameters(), atom.variable))
    return std::nullopt;
  const auto* alias = atom.variable->getType()->getAs<clang::TypedefType>();
  const llvm::StringRef type = alias != nullptr ? alias->getDecl()->getName() : "";
  if (atom.member == nullptr) return type == "Index" ? std::optional(Axis::flat) : std::nullopt;
  if (type != "IndexPoint" || atom.member->getFieldIndex() > 2) return std::nullopt;
  return static_cast<Axis>(1 + atom.member->getFieldIndex());
}

std::optional<Proofs::Sum> Proofs::load(const Expr& lvalue, int depth) const {
  if (const auto* member = dyn_cast<clang::MemberExpr>(&lvalue)) {
    const VarDecl* whole = member->isArrow() ? nullptr : given_as(*member->getBase());
    if (whole == nullptr) return std::nullopt;
    return Sum{{whole, llvm::cast<clang::FieldDecl>(member->getMemberDecl())}};
  }
  if (!is_steady(lvalue)) return std::nullopt;
  const Expr* source = definition(lvalue);
  const std::optional<Sum> known = source != nullptr ? sum_of(*source, depth + 1) : std::nullopt;
  return known ? known : Sum{{named_variable(lvalue)}};
}

// Under its premise a position is so far from the limits of `int` that nothing here overflows.
std::optional<Proofs::Sum> Proofs::sum_of(const Expr& value, int depth) const {
  const Possible range = ranges_.of(value);
  if (range && range->is_exact() && std::abs(range->low / 2) < INT32_MAX)
    return Sum{{}, range->low};
  if (depth > most_steps || !value.getType()->isIntegerType()) return std::nullopt;
  const auto keeps_position = [&](const Sum& sum) {
    return position_axis(sum.atom) && std::abs(sum.offset) < Premise::margin &&
           code_.size_of(value.getType()) >= sizeof(int) &&
           (value.getType()->isSignedIntegerType() || sum.offset >= 0);
  };
  if (const auto* cast = dyn_cast<clang::CastExpr>(value.IgnoreParens())) {
    const Expr& operand = *cast->getSubExpr()->IgnoreParens();
    if (cast->getCastKind() == clang::CK_LValueToRValue) return load(operand, depth);
    const std::optional<Sum> sum = sum_of(operand, depth + 1);
    const Possible before = ranges_.of(operand);
    const bool keeps = before && as_type(code_.ast(), before, value.getType()) == before;
    return sum && (keeps || keeps_position(*sum)) ? sum : std::nullopt;
  }
  const auto* operation = dyn_cast<BinaryOperator>(value.IgnoreParens());
  if (operation == nullptr || !operation->isAdditiveOp()) return std::nullopt;
  const std::optional<Sum> a = sum_of(*operation->getLHS(), depth + 1);
  const std::optional<Sum> b = a ? sum_of(*operation->getRHS(), depth + 1) : a;
  if (!b || b->atom != Atom{}) return std::nullopt;
  const Sum sum{a->atom,
                a->offset + (operation->getOpcode() == clang::BO_Add ? b->offset : -b->offset)};
  // A view's sizes are far from the limits of `long`.
  const bool is_size = sum.atom.member != nullptr && value.getType()->isSignedIntegerType() &&
                       as_view(code_.unit(), sum.atom.variable->getType()) != nullptr;
  if (is_size || keeps_position(sum) || !ranges_.may_overflow(*operation)) return sum;
  return std::nullopt;
}

void Proofs::learn(const Expr& test, bool holds, std::vector<Fact>& facts) const {
  const Expr* bare = test.IgnoreParenImpCasts();
  if (const auto* negation = dyn_cast<clang::UnaryOperator>(bare)) {
    if (negation->getOpcode() == clang::UO_LNot) learn(*negation->getSubExpr(), !holds, facts);
    return;
  }
  const auto* pair = dyn_cast<BinaryOperator>(bare);
  if (pair == nullptr || !pair->getType()->isIntegerType() || facts.size() > most_statements)
    return;
  if (pair->getOpcode() == (holds ? clang::BO_LAnd : clang::BO_LOr)) {
    learn(*pair->getRHS(), holds, facts);
    return learn(*pair->getLHS(), holds, facts);
  }
  if (!pair->isRelationalOp()) return;
  std::optional<Sum> low = sum_of(*pair->getLHS()), high = sum_of(*pair->getRHS());
  if (!low || !high) return;
  const auto kind =
      holds ? pair->getOpcode() : BinaryOperator::negateComparisonOp(pair->getOpcode());
  if (kind == clang::BO_GT || kind == clang::BO_GE) std::swap(low, high);
  const std::int64_t strictly = kind == clang::BO_GT || kind == clang::BO_LT ? 1 : 0;
  facts.push_back({low->atom, low->offset + strictly - high->offset, high->atom});
}

std::vector<Proofs::Fact> Proofs::facts_at(const Stmt& node) const {
  std::vector<Fact> facts;
  if (code_.body_of(node).jumps) return facts;
  const Stmt* part = &node;
  for (std::size_t step = 0; code_.parent(*part) != nullptr && step < most_statements; ++step) {
    const Stmt* whole = code_.parent(*part);
    if (const auto* choice = dyn_cast<clang::ConditionalOperator>(whole)) {
      if (part != choice->getCond())
        learn(*choice->getCond(), part == choice->getTrueExpr(), facts);
    } else if (const auto* branch = dyn_cast<clang::IfStmt>(whole)) {
      if (part != branch->getCond()) learn(*branch->getCond(), part == branch->getThen(), facts);
    } else if (const auto* loop = dyn_cast<clang::ForStmt>(whole)) {
      if (part == loop->getBody() && loop->getCond() != nullptr)
        learn(*loop->getCond(), true, facts);
    } else if (const auto* pair = dyn_cast<BinaryOperator>(whole)) {
      if (pair->isLogicalOp() && part == pair->getRHS() && pair->getType()->isIntegerType())
        learn(*pair->getLHS(), pair->getOpcode() == clang::BO_LAnd, facts);
    } else if (const auto* block = dyn_cast<clang::CompoundStmt>(whole);
               block && !llvm::isa_and_nonnull<clang::SwitchStmt>(code_.parent(*block))) {
      for (std::size_t k = 0; k < most_statements && block->body_begin()[k] != part; ++k) {
        const auto* exit = dyn_cast<clang::IfStmt>(block->body_begin()[k]);
        if (exit != nullptr && leaves(exit->getThen())) learn(*exit->getCond(), false, facts);
      }
    }
    part = whole;
  }
  return facts;
}

std::uint32_t Proofs::assume(Premise premise) {
  auto known = std::ranges::find(containers_, premise.container);
  if (known == containers_.end()) known = containers_.insert(known, premise.container);
  premise.group = std::min<unsigned>(known - containers_.begin(), groups - 1);
  const auto same = std::ranges::find_if(premises_, [&](Premise other) {
    other.more = premise.more;
    return other == premise;
  });
  if (same == premises_.end()) {
    premises_.push_back(premise);
  } else {
    same->more = std::max(same->more, premise.more);
  }
  return first_group + premise.group;
}

/// `premise` names the container and its axis, if the host can be asked about them.
std::uint32_t Proofs::hint(const Expr& index, const Atom& size, std::optional<Premise> premise) {
  const Possible range = ranges_.of(index);
  const bool is_natural = range && range->low >= 0;
  if (const std::optional<Sum> sum = sum_of(index)) {
    const std::optional<Axis> axis = position_axis(sum->atom);
    bool above = is_natural || (axis && sum->offset >= 0), below = false;
    for (const Fact& fact : facts_at(index)) {
      above |= fact.low == Atom{} && fact.high == sum->atom && fact.gap + sum->offset >= 0;
      below |=
          size != Atom{} && fact.low == sum->atom && fact.high == size && fact.gap > sum->offset;
    }
    if (above && below && !axis) return proved;
    if (above && axis && premise) {
      premise->position =
          llvm::cast<clang::ParmVarDecl>(sum->atom.variable)->getFunctionScopeIndex();
      premise->position_axis = *axis;
      premise->more = below ? INT32_MIN : sum->offset;
      return assume(*premise);
    }
  }
  if (is_natural && range->high < longest_table && premise) {
    premise->more = range->high + 1;
    return assume(*premise);
  }
  if (range && range->low >= INT32_MIN && range->high <= INT32_MAX) return any_int;
  return is_natural && range->high <= UINT32_MAX ? any_uint : any_long;
}

std::uint32_t Proofs::hints_for(const clang::CallExpr& call) {
  const std::vector<const Expr*> indices = indices_of(call);
  if (indices.empty()) return 0;
  const clang::ParmVarDecl* view = given_as(*call.getArg(0));
  const clang::RecordDecl& record = *call.getArg(0)->getType()->getAsRecordDecl();
  const auto member = [&](llvm::StringRef wanted) -> const clang::FieldDecl* {
    const auto found =
        llvm::find_if(record.fields(), [&](auto* field) { return field->getName() == wanted; });
    return found != record.field_end() ? *found : nullptr;
  };
  std::uint32_t hints = 0;
  for (std::size_t k = 0; k < indices.size(); ++k) {
    const std::size_t axis = indices.size() == 1 ? 0 : 1 + k;
    const Atom size{view, member(size_names[axis])};
    std::optional<Premise> premise;
    if (view != nullptr && member("stride") == nullptr)
      premise = {.container = view->getFunctionScopeIndex(), .axis = static_cast<Axis>(axis)};
    const std::uint32_t own = granted_.contains(indices[k]) ? std::uint32_t{proved}
                              : size.member == nullptr
                                  ? std::uint32_t{any_long}
                                  : hint(*indices[k], view != nullptr ? size : Atom{}, premise);
    hints |= own << hint_bits * k;
  }
  return hints << site_bits;
}

std::uint32_t Proofs::hints_for(const Expr& pointer, const Expr* index, std::uint64_t bytes) {
  const clang::ParmVarDecl* container = given_as(pointer);
  std::optional<Premise> premise;
  if (container != nullptr)
    premise = {.container = container->getFunctionScopeIndex(), .element_bytes = bytes};
  if (index != nullptr) return hint(*index, {}, premise) << site_bits;
  if (premise) premise->more = 1;
  return (premise ? assume(*premise) : std::uint32_t{any_int}) << site_bits;
}

}  // namespace ossicle::rewriter
