#include "rewriter/passes.hpp"
#include "rewriter/variables.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using clang::FunctionDecl;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

constexpr std::int64_t most_work = 4'000'000;
constexpr int most_rounds = 1 << 16;
constexpr int most_uncertain_rounds = 128;
// More reads than this make too long a kernel to unroll.
constexpr std::size_t most_unrolled_reads = 256;

/// The ways in which a statement may end, one bit each.
using Exits = unsigned;
constexpr Exits goes_on = 1, breaks = 2, continues = 4, returns = 8;

/// Runs the entry function on intervals. It knows the variables that never change and the counters
/// of `for` loops, whose rounds it goes through one by one. It skips only what cannot be reached.
class Walker {
 public:
  Walker(const Unit& unit, const Functions& functions) : unit_(unit) {
    for (const FunctionDecl* function : functions) {
      if (is_read(*function) || reads_windows(function->getBody())) readers_.insert(function);
      facts_.try_emplace(function,
                         Facts{Changes({function->getBody()}), has_jumps(*function->getBody())});
    }
  }

  WindowReads reads_of(const FunctionDecl& entry) {
    for (std::int64_t number = 0; const clang::ParmVarDecl* parameter : entry.parameters()) {
      inputs_[parameter] = number;
      const auto* array = unit_.ast.getAsConstantArrayType(parameter->getOriginalType());
      number += array != nullptr ? array->getSize().getSExtValue() : 1;
    }
    call(entry, std::vector<Possible>(entry.getNumParams()));
    return reads_;
  }

  const std::set<const FunctionDecl*>& readers() const { return readers_; }
  const std::set<const Stmt*>& counted_loops() const { return counted_loops_; }

 private:
  struct Facts {
    Changes changes;
    bool jumps;
  };
  struct Frame {
    const Facts* facts = nullptr;
    std::map<const clang::VarDecl*, Possible> values = {};
    std::optional<Possible> result = std::nullopt;
  };

  bool is_read(const FunctionDecl& function) const { return is_window_read(unit_, function); }

  bool reads_windows(const Stmt* statement) const {
    bool found = false;
    for_each_node(statement, [&](const Stmt& node) {
      const auto* call = dyn_cast<clang::CallExpr>(&node);
      const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
      found |= callee != nullptr && readers_.contains(callee->getDefinition());
    });
    return found;
  }

  bool keeps(const clang::VarDecl& variable) const {
    return variable.getType().isConstant(unit_.ast) ||
           (variable.hasLocalStorage() && !frame_.facts->changes.touches(&variable));
  }

  void record(const Expr& read, const std::vector<Possible>& offsets) {
    const Place place = unit_.place(read.getExprLoc());
    const int rank = static_cast<int>(offsets.size());
    if (reads_.rank != 0 && reads_.rank != rank) {
      refuse(place,
             "`at` must have the same number of offsets throughout: one for a Vector, two for a "
             "Matrix, three for a Volume");
    }
    reads_.rank = rank;
    if (reads_.count) ++*reads_.count;
    for (std::size_t k = 0; k < 2 * offsets.size(); ++k) {
      const Possible& offset = offsets[k / 2];
      WindowReads::Side& side = reads_.sides[k / 2][k % 2];
      if (!offset || !offset->is_exact() || uncounted_loops_ > 0) reads_.count.reset();
      if (!offset) {
        side.bound.reset();
        if (reads_.unbounded_at.line == 0) reads_.unbounded_at = place;
        continue;
      }
      const std::int64_t distance = k % 2 == 0 ? -offset->low : offset->high;
      if (side.bound) side.bound = std::max(*side.bound, distance);
      if (offset->is_exact() && uncertain_rounds_ == 0 && distance > side.known)
        side = {side.bound, distance, place};
    }
  }

  void record_first(const Expr& window, const std::vector<Possible>& offsets) {
    const auto* element = dyn_cast<clang::ArraySubscriptExpr>(window.IgnoreParenImpCasts());
    if (element != nullptr && reads_windows(element->getIdx())) return;
    const Expr& name = *(element != nullptr ? element->getBase() : &window)->IgnoreParenImpCasts();
    const auto input = inputs_.find(named_variable(name));
    const Possible index = element != nullptr ? value(element->getIdx()) : exactly(0);
    if (input == inputs_.end() || !index) return;
    std::array<std::int64_t, 3> first{};
    for (std::size_t k = 0; k < offsets.size(); ++k) first[k] = offsets[k] ? offsets[k]->low : 0;
    const auto known = reads_.first_offsets.try_emplace(input->second + index->low, first).first;
    if (first != known->second && first == decltype(first){})
      reads_.read_again.insert(known->first);
  }

  Possible call(const FunctionDecl& function, const std::vector<Possible>& arguments) {
    Frame caller = std::exchange(frame_, {&facts_.at(&function)});
    for (unsigned k = 0; k < function.getNumParams() && k < arguments.size(); ++k) {
      const clang::ParmVarDecl* parameter = function.getParamDecl(k);
      if (keeps(*parameter)) frame_.values[parameter] = arguments[k];
    }
    run(function.getBody());
    return std::exchange(frame_, std::move(caller)).result.value_or(std::nullopt);
  }

  Possible call(const clang::CallExpr& expression) {
    std::vector<Possible> arguments;
    for (const Expr* argument : expression.arguments()) arguments.push_back(value(argument));
    const FunctionDecl* callee = expression.getDirectCallee();
    if (callee == nullptr) return std::nullopt;
    if (unit_.is_built_in(*callee)) return call_built_in(unit_.ast, *callee, arguments);
    callee = callee->getDefinition();
    if (is_read(*callee)) {
      arguments.erase(arguments.begin());
      record(expression, arguments);
      record_first(*expression.getArg(0), arguments);
      return std::nullopt;
    }
    const bool is_reader = readers_.contains(callee);
    if (work_ < most_work) {
      return is_reader || callee->getReturnType()->isIntegerType() ? call(*callee, arguments)
                                                                   : std::nullopt;
    }
    // Once more with nothing known covers this call and every later one.
    if (is_reader && given_up_.insert(callee).second) call(*callee, {});
    if (is_reader) reads_.count.reset();
    return std::nullopt;
  }

  Possible load(const Expr& lvalue) {
    if (const auto known = frame_.values.find(named_variable(lvalue));
        known != frame_.values.end()) {
      return known->second;
    }
    visit_children(lvalue);
    if (!lvalue.getType()->isIntegerType()) return std::nullopt;
    return initial_value(
        unit_.ast, lvalue, [&](const clang::VarDecl& variable) { return keeps(variable); },
        [&](const Expr& index) { return reads_windows(&index) ? std::nullopt : value(&index); });
  }

  Interval condition(const Expr* test) {
    const Interval holds = test != nullptr ? truth(value(test)) : Interval{1, 1};
    return frame_.facts->jumps ? Interval{0, 1} : holds;
  }

  Possible binary(const clang::BinaryOperator& operation) {
    if (operation.isLogicalOp() && operation.getType()->isIntegerType()) {
      const Interval a = condition(operation.getLHS());
      const bool is_and = operation.getOpcode() == clang::BO_LAnd;
      if (a.is_exact() && (a.low == 0) == is_and) return a;
      const Interval b = condition(operation.getRHS());
      return is_and ? Interval{a.low & b.low, a.high & b.high}
                    : Interval{a.low | b.low, a.high | b.high};
    }
    const Possible a = value(operation.getLHS());
    const Possible b = value(operation.getRHS());
    if (operation.isAssignmentOp()) return std::nullopt;
    return operation.isCommaOp() ? b : combine(operation.getOpcode(), a, b);
  }

  Possible evaluate(const Expr& expression) {
    if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) {
      const bool loads = cast->getCastKind() == clang::CK_LValueToRValue;
      return loads ? load(*cast->getSubExpr()) : value(cast->getSubExpr());
    }
    if (const auto* called = dyn_cast<clang::CallExpr>(&expression)) return call(*called);
    if (const auto* operation = dyn_cast<clang::BinaryOperator>(&expression))
      return binary(*operation);
    if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression)) {
      const Interval holds = condition(choice->getCond());
      if (holds.is_exact())
        return value(holds.low != 0 ? choice->getTrueExpr() : choice->getFalseExpr());
      const Possible first = value(choice->getTrueExpr());
      return either(first, value(choice->getFalseExpr()));
    }
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
      const Possible operand = value(unary->getSubExpr());
      const clang::UnaryOperatorKind kind = unary->getOpcode();
      if (kind == clang::UO_LNot) return combine(clang::BO_EQ, operand, exactly(0));
      if (kind == clang::UO_Minus) return combine(clang::BO_Sub, exactly(0), operand);
      return kind == clang::UO_Plus ? operand : std::nullopt;
    }
    visit_children(expression);
    const bool is_plain =
        expression.children().empty() || isa<clang::UnaryExprOrTypeTraitExpr>(expression);
    Expr::EvalResult constant;
    if (!is_plain || !expression.getType()->isIntegerType() || !expression.isPRValue() ||
        !expression.EvaluateAsInt(constant, unit_.ast)) {
      return std::nullopt;
    }
    return exactly(constant.Val.getInt().extOrTrunc(64).getSExtValue());
  }

  Possible value(const Expr* expression) {
    ++work_;
    return as_type(unit_.ast, evaluate(*expression->IgnoreParens()), expression->getType());
  }

  Exits visit_children(const Stmt& node) {
    Exits exits = 0;
    for (const Stmt* child : node.children()) exits |= run(child);
    return exits;
  }

  /// Carries out a loop's first or third clause. False if it is not a list of plain assignments.
  bool set_counters(const Stmt* clause, const Variables& counters) {
    if (clause == nullptr) return true;
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(clause)) {
      declare(*declarations, counters);
      return std::ranges::none_of(
          counters, [changes = Changes({clause})](auto* c) { return changes.touches(c); });
    }
    const Expr& expression = *llvm::cast<Expr>(clause)->IgnoreParens();
    const auto* operation = dyn_cast<clang::BinaryOperator>(&expression);
    if (operation != nullptr && operation->isCommaOp()) {
      return set_counters(operation->getLHS(), counters) &&
             set_counters(operation->getRHS(), counters);
    }
    const Expr* target = assigned_by(expression);
    const clang::VarDecl* variable = target != nullptr ? named_variable(*target) : nullptr;
    if (variable == nullptr ||
        (operation != nullptr && operation->getRHS()->HasSideEffects(unit_.ast, false)))
      return false;
    Possible next = operation != nullptr ? value(operation->getRHS()) : exactly(1);
    if (!counters.contains(variable)) return true;
    Possible& counter = frame_.values[variable];
    if (operation == nullptr) {
      const bool up = llvm::cast<clang::UnaryOperator>(expression).isIncrementOp();
      next = combine(up ? clang::BO_Add : clang::BO_Sub, counter, next);
    } else if (const auto* compound = dyn_cast<clang::CompoundAssignOperator>(operation)) {
      next = combine(clang::BinaryOperator::getOpForCompoundAssignment(operation->getOpcode()),
                     as_type(unit_.ast, counter, compound->getComputationLHSType()), next);
    }
    counter = as_type(unit_.ast, next, variable->getType());
    return true;
  }

  /// Whether the loop is sure to end, within few enough rounds to go through.
  bool can_count(const clang::ForStmt& loop, const Variables& counters) {
    if (frame_.facts->jumps || !reads_windows(loop.getBody()) || reads_windows(loop.getInit()) ||
        reads_windows(loop.getCond()) || reads_windows(loop.getInc()) ||
        !set_counters(loop.getInit(), counters)) {
      return false;
    }
    for (int round = 0, uncertain = 0; round < most_rounds && uncertain < most_uncertain_rounds;
         ++round) {
      const Interval holds = condition(loop.getCond());
      if (holds.high == 0) return true;
      uncertain += holds.is_exact() ? 0 : 1;
      if (work_ > most_work || !set_counters(loop.getInc(), counters)) break;
    }
    return false;
  }

  std::optional<Exits> run_rounds(const clang::ForStmt& loop, const Variables& counters) {
    set_counters(loop.getInit(), counters);
    Exits exits = goes_on;
    for (Interval holds; (holds = condition(loop.getCond())).high != 0;) {
      if (work_ > most_work) return std::nullopt;
      const int uncertain = holds.is_exact() ? 0 : 1;
      if (uncertain != 0) reads_.count.reset();
      uncertain_rounds_ += uncertain;
      const Exits round = run(loop.getBody());
      uncertain_rounds_ -= uncertain;
      exits |= round & returns;
      if ((round & (goes_on | continues)) == 0) break;
      set_counters(loop.getInc(), counters);
    }
    counted_loops_.insert(&loop);
    return exits;
  }

  Exits run_for(const clang::ForStmt& loop) {
    Variables counters = Changes({loop.getInc()}).assigned;
    std::erase_if(
        counters, [&, inside = Changes({loop.getCond(), loop.getBody()})](auto* variable) {
          return inside.touches(variable) || frame_.facts->changes.escaped.contains(variable) ||
                 !variable->hasLocalStorage();
        });
    const auto forget = [&] {
      for (const clang::VarDecl* counter : counters) frame_.values.erase(counter);
    };
    const bool counts = can_count(loop, counters);
    forget();
    const std::optional<Exits> exits = counts ? run_rounds(loop, counters) : std::nullopt;
    forget();
    return exits ? *exits : run_uncounted(loop);
  }

  Exits run_uncounted(const Stmt& loop) {
    ++uncounted_loops_;
    const Exits exits = visit_children(loop);
    --uncounted_loops_;
    return goes_on | (exits & returns);
  }

  void declare(const clang::DeclStmt& declarations, const Variables& counters) {
    for (const clang::Decl* declaration : declarations.decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (variable == nullptr || !variable->hasInit()) continue;
      const Possible first = value(variable->getInit());
      if (variable->getType()->isIntegerType() &&
          (keeps(*variable) || counters.contains(variable))) {
        frame_.values[variable] = first;
      }
    }
  }

  Exits run(const Stmt* statement) {
    if (statement == nullptr) return goes_on;
    if (const auto* expression = dyn_cast<Expr>(statement)) {
      value(expression);
    } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
      declare(*declarations, {});
    } else if (isa<clang::CompoundStmt>(statement) && !frame_.facts->jumps) {
      Exits exits = goes_on;
      for (const Stmt* child : statement->children()) {
        if ((exits & goes_on) != 0) exits = (exits & ~goes_on) | run(child);
      }
      return exits;
    } else if (const auto* choice = dyn_cast<clang::IfStmt>(statement)) {
      const Interval holds = condition(choice->getCond());
      const Exits exits = holds.high != 0 ? run(choice->getThen()) : 0;
      return exits | (holds.low == 0 ? run(choice->getElse()) : 0);
    } else if (const auto* cases = dyn_cast<clang::SwitchStmt>(statement)) {
      value(cases->getCond());
      const Stmt* body = cases->getBody();
      return goes_on |
             ((isa<clang::CompoundStmt>(body) ? visit_children(*body) : run(body)) & ~breaks);
    } else if (const auto* loop = dyn_cast<clang::ForStmt>(statement)) {
      return run_for(*loop);
    } else if (isa<clang::WhileStmt, clang::DoStmt>(statement)) {
      return run_uncounted(*statement);
    } else if (const auto* end = dyn_cast<clang::ReturnStmt>(statement)) {
      const Possible result =
          end->getRetValue() != nullptr ? value(end->getRetValue()) : std::nullopt;
      frame_.result = frame_.result ? either(*frame_.result, result) : result;
      return returns;
    } else if (isa<clang::BreakStmt, clang::ContinueStmt>(statement)) {
      return isa<clang::BreakStmt>(statement) ? breaks : continues;
    } else {
      return goes_on | visit_children(*statement);
    }
    return goes_on;
  }

  const Unit& unit_;
  std::map<const FunctionDecl*, Facts> facts_;
  std::map<const clang::VarDecl*, std::int64_t> inputs_;
  std::set<const FunctionDecl*> readers_;
  std::set<const FunctionDecl*> given_up_;
  std::set<const Stmt*> counted_loops_;
  Frame frame_;
  WindowReads reads_;
  int uncounted_loops_ = 0;
  /// How many of the rounds that are being run depend on a value at run time.
  int uncertain_rounds_ = 0;
  std::int64_t work_ = 0;
};

}  // namespace

bool is_window_read(const Unit& unit, const FunctionDecl& function) {
  return function.getName() == "at" && unit.is_from_prelude(function);
}

WindowReads find_reads(const Unit& unit, const Functions& functions, Edits& edits,
                       Loops& unrolled) {
  if (llvm::none_of(functions, [&](auto* function) { return is_window_read(unit, *function); }))
    return {};
  Walker walker(unit, functions);
  WindowReads reads = walker.reads_of(*functions.back());
  if (reads.count > most_unrolled_reads) reads.count.reset();

  if (reads.count) unrolled = walker.counted_loops();
  Loops loops = unrolled;
  for (const FunctionDecl* reader : walker.readers()) {
    edits[reader->getBeginLoc()].before = "__attribute__((always_inline))";
    // A loop with a hint of its own keeps that.
    for_each_node(reader->getBody(), [&](const Stmt& node) {
      if (const auto* hinted = dyn_cast<clang::AttributedStmt>(&node))
        loops.erase(hinted->getSubStmt());
    });
  }
  for (const Stmt* loop : loops) edits[loop->getBeginLoc()].before = "\n#pragma unroll\n";
  return reads;
}

}  // namespace ossicle::rewriter
