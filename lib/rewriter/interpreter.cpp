#include "rewriter/interpreter.hpp"

#include <numeric>

#include "rewriter/passes.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using clang::QualType;
using clang::Stmt;
using llvm::dyn_cast;

using Value = std::vector<Term>;
using Values = std::map<const clang::ValueDecl*, Value>;

/// Thrown for anything that is not modelled.
struct Unsure {};

constexpr std::size_t most_steps = 4000;
constexpr std::size_t widest_value = 512;

QualType lane_type(QualType type) {
  const auto* vector = type->getAs<clang::VectorType>();
  return (vector != nullptr ? vector->getElementType() : type)
      .getCanonicalType()
      .getUnqualifiedType();
}

/// Runs a function on symbols, along both sides of each `if`.
class Interpreter {
 public:
  Interpreter(const Unit& unit, Terms& terms) : unit_(unit), terms_(terms) {}

  Value symbols(const std::string& name, QualType type, const Value& from = {}) {
    Value value(width(type));
    for (std::size_t k = 0; k < value.size(); ++k)
      value[k] = terms_.apply(text(name, '#', k), from);
    return value;
  }

  Value call(const clang::FunctionDecl& function, const std::vector<Value>& arguments) {
    if (arguments.size() != function.getNumParams()) throw Unsure{};
    Values variables;
    for (unsigned k = 0; k < arguments.size(); ++k)
      variables[function.getParamDecl(k)] = arguments[k];
    return run({function.getBody()}, variables);
  }

 private:
  /// Says how to compute a term, if `type` is a number or a vector.
  Term explain(Term term, std::string name, QualType type, Amount constant = 0) {
    const QualType lane = lane_type(type);
    if (!lane->isRealType() || unit_.ast.getTypeSize(lane) > 64) return term;
    return terms_.explain(
        term, {std::move(name), describe(unit_, lane, {}).number, type->isVectorType(), constant});
  }

  /// A symbol that also has the expression's number, if that is a constant.
  Value constant(const std::string& name, const Expr& expression) {
    const QualType type = expression.getType();
    Value result = symbols(name, type);
    clang::APValue known;
    const auto* use = dyn_cast<clang::DeclRefExpr>(&expression);
    if (const auto* variable =
            use != nullptr ? dyn_cast<clang::VarDecl>(use->getDecl()) : nullptr) {
      if (type->isRealType() && variable->hasInit() && variable->evaluateValue() != nullptr)
        known = *variable->evaluateValue();
    } else if (Expr::EvalResult found; expression.EvaluateAsRValue(found, unit_.ast)) {
      known = found.Val;
    }
    if (known.isInt() && known.getInt().getBitWidth() <= 64) {
      const llvm::APSInt& whole = known.getInt();
      explain(result[0], "constant", type,
              whole.isSigned() ? static_cast<Amount>(whole.getSExtValue())
                               : static_cast<Amount>(whole.getZExtValue()));
    } else if (known.isFloat() && unit_.ast.getTypeSize(type) <= 64) {
      explain(result[0], "constant", type, known.getFloat().convertToDouble());
    }
    return result;
  }

  std::size_t width(QualType type) const {
    std::size_t count = 1;
    if (const auto* vector = type->getAs<clang::VectorType>()) {
      count = vector->getNumElements();
    } else if (const auto* array = unit_.ast.getAsConstantArrayType(type)) {
      count = array->getSize().getZExtValue() * width(array->getElementType());
    } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
      count = offset_of(*record, nullptr);
    }
    if (count > widest_value) throw Unsure{};
    return count;
  }

  std::size_t offset_of(const clang::RecordDecl& record, const clang::ValueDecl* member) const {
    if (record.isUnion()) throw Unsure{};
    std::size_t offset = 0;
    for (const clang::FieldDecl* field : record.fields()) {
      if (field == member) break;
      offset += width(field->getType());
    }
    return offset;
  }

  /// `waiting` holds the statements still to run, the next one last.
  Value run(std::vector<const Stmt*> waiting, Values variables) {
    while (!waiting.empty()) {
      const Stmt* next = waiting.back();
      waiting.pop_back();
      if (++steps_ > most_steps) throw Unsure{};
      if (next == nullptr || llvm::isa<clang::NullStmt>(next)) continue;

      if (const auto* block = dyn_cast<clang::CompoundStmt>(next)) {
        waiting.insert(waiting.end(), block->body_rbegin(), block->body_rend());
      } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(next)) {
        for (const clang::Decl* declaration : declarations->decls())
          declare(*declaration, variables);
      } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(next)) {
        return value(exit->getRetValue(), variables);
      } else if (const auto* branch = dyn_cast<clang::IfStmt>(next)) {
        const Value condition = value(branch->getCond(), variables);
        waiting.push_back(branch->getThen());
        const Value then = run(waiting, variables);
        waiting.back() = branch->getElse();
        return choose(condition, then, run(waiting, variables));
      } else {
        value(dyn_cast<Expr>(next), variables);
      }
    }
    throw Unsure{};
  }

  void declare(const clang::Decl& declaration, Values& variables) {
    const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    if (variable == nullptr || variable->hasGlobalStorage()) return;
    Value initial = variable->hasInit() ? value(variable->getInit(), variables)
                                        : symbols("undefined", variable->getType());
    variables[variable] = std::move(initial);
  }

  Value choose(const Value& condition, Value then, const Value& otherwise) {
    if (then.size() != otherwise.size() ||
        (condition.size() != 1 && condition.size() != then.size())) {
      throw Unsure{};
    }
    for (std::size_t k = 0; k < then.size(); ++k) {
      then[k] = terms_.choose(condition[k % condition.size()], then[k], otherwise[k],
                              condition.size() > 1);
    }
    return then;
  }

  /// For a member, lanes or a constant subscript: the whole, and which of its numbers are meant.
  std::optional<std::pair<const Expr*, std::vector<std::size_t>>> as_part(const Expr& part) const {
    std::vector<std::size_t> picked(width(part.getType()));
    if (const auto* member = dyn_cast<clang::MemberExpr>(&part); member && !member->isArrow()) {
      const clang::RecordDecl& record = *member->getBase()->getType()->getAsRecordDecl();
      std::iota(picked.begin(), picked.end(), offset_of(record, member->getMemberDecl()));
      return {{member->getBase(), picked}};
    }
    if (const auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(&part);
        lanes && !lanes->isArrow()) {
      llvm::SmallVector<std::uint32_t> indices;
      lanes->getEncodedElementAccess(indices);
      return {{lanes->getBase(), {indices.begin(), indices.end()}}};
    }
    if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&part)) {
      const Expr* array = element->getBase()->IgnoreParenImpCasts();
      const auto index = element->getIdx()->getIntegerConstantExpr(unit_.ast);
      if (!index || !array->getType()->isConstantArrayType()) return std::nullopt;
      std::iota(picked.begin(), picked.end(), index->getLimitedValue(widest_value) * picked.size());
      return {{array, picked}};
    }
    return std::nullopt;
  }

  void assign(const Expr& target, const Value& assigned, Values& variables) {
    const Expr* bare = target.IgnoreParens();
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(bare)) {
      variables[name->getDecl()] = assigned;
      return;
    }
    const auto part = as_part(*bare);
    if (!part) throw Unsure{};
    Value whole = value(part->first, variables);
    for (std::size_t k = 0; k < assigned.size(); ++k) whole.at(part->second.at(k)) = assigned[k];
    assign(*part->first, whole, variables);
  }

  /// An operand that only sometimes runs must change nothing.
  Value conditional_value(const Expr* expression, const Values& variables) {
    Values copy = variables;
    Value result = value(expression, copy);
    if (copy != variables) throw Unsure{};
    return result;
  }

  Value convert(Value operand, QualType from, QualType to) {
    const clang::ASTContext& ast = unit_.ast;
    from = lane_type(from);
    to = lane_type(to);
    const bool widens = from->isIntegerType() && to->isIntegerType() &&
                        ast.getIntWidth(from) < ast.getIntWidth(to) &&
                        (to->isSignedIntegerType() || from->isUnsignedIntegerType());
    if (from == to || widens) return operand;
    const char* name = from->isIntegerType() && to->isIntegerType() ? "wrap" : "convert";
    for (Term& term : operand) {
      term = terms_.apply("convert to " + to.getAsString(), {term});
      if (from->isRealType()) explain(term, name, to);
    }
    return operand;
  }

  Value cast(const clang::CastExpr& cast, Values& variables) {
    Value operand = value(cast.getSubExpr(), variables);
    const QualType type = cast.getType();
    // A value is a snapshot, so a pointer to a variable would miss later assignments.
    if (cast.getCastKind() == clang::CK_ArrayToPointerDecay &&
        type->getPointeeType().getAddressSpace() != clang::LangAS::opencl_constant) {
      throw Unsure{};
    }
    if (cast.getCastKind() == clang::CK_ArrayToPointerDecay ||
        cast.getCastKind() == clang::CK_BitCast ||
        cast.getCastKind() == clang::CK_BooleanToSignedIntegral) {
      return symbols("reinterpret as " + type.getAsString(), type, operand);
    }
    if (cast.getCastKind() == clang::CK_LValueToRValue) return operand;
    const Value converted = convert(operand, cast.getSubExpr()->getType(), type);
    return cast.getCastKind() == clang::CK_VectorSplat ? Value(width(type), converted.at(0))
                                                       : converted;
  }

  Value operate(clang::BinaryOperatorKind code, QualType type, const Value& a, const Value& b) {
    using namespace clang;  // for the operators' names
    if (code == BO_GT || code == BO_GE) return operate(code == BO_GT ? BO_LT : BO_LE, type, b, a);
    const bool commutes = llvm::is_contained(
        std::array{BO_Add, BO_Mul, BO_And, BO_Or, BO_Xor, BO_EQ, BO_NE, BO_LAnd, BO_LOr}, code);
    const bool is_logical = code == BO_LAnd || code == BO_LOr;
    // A true lane is -1 where a true scalar is 1, so the name includes which it is.
    const std::string name = text(BinaryOperator::getOpcodeStr(code).str(), a.size(),
                                  is_logical ? "" : lane_type(type).getAsString());
    Value result(std::max(a.size(), b.size()));
    for (std::size_t k = 0; k < result.size(); ++k) {
      const Value pair{a[k % a.size()], b[k % b.size()]};
      if ((code == BO_LT || code == BO_LE) && type->isIntegerType()) {
        result[k] = terms_.integer_less(pair[0], pair[1], code == BO_LE);
      } else {
        result[k] = commutes ? terms_.apply_commuting(name, pair) : terms_.apply(name, pair);
        explain(result[k], BinaryOperator::getOpcodeStr(code).str(), type);
      }
    }
    return result;
  }

  Value binary(const clang::BinaryOperator& operation, Values& variables) {
    const Expr& left = *operation.getLHS();
    const Value a = value(&left, variables);
    Value b = operation.isLogicalOp() ? conditional_value(operation.getRHS(), variables)
                                      : value(operation.getRHS(), variables);
    if (const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&operation)) {
      const QualType type = compound->getComputationLHSType();
      const auto code = clang::BinaryOperator::getOpForCompoundAssignment(operation.getOpcode());
      b = convert(operate(code, type, convert(a, left.getType(), type), b), type, left.getType());
    }
    if (operation.isAssignmentOp()) assign(left, b, variables);
    if (operation.isAssignmentOp() || operation.isCommaOp()) return b;
    return operate(operation.getOpcode(), left.getType(), a, b);
  }

  Value call(const clang::CallExpr& call, Values& variables) {
    std::vector<Value> arguments;
    for (const Expr* argument : call.arguments()) arguments.push_back(value(argument, variables));
    const clang::FunctionDecl& callee = *call.getDirectCallee();
    if (!unit_.is_built_in(callee)) return this->call(*callee.getDefinition(), arguments);

    for (const Expr* argument : call.arguments()) {
      const QualType target = argument->getType()->getPointeeType();
      if (!target.isNull() && !target.isConstQualified()) throw Unsure{};
    }
    const std::string name = callee.getNameAsString();
    const std::string overload = name + callee.getType().getAsString();
    const bool is_extreme =
        (name == "min" || name == "max") && lane_type(call.getType())->isIntegerType();
    const bool commutes = llvm::is_contained(
        split("fmin fmax minmag maxmag hypot fma mad add_sat hadd rhadd mul_hi mul24 abs_diff",
              " "),
        name);
    const QualType type = call.getType();
    if (name.starts_with("convert_") && split(name, "_").size() == 2) {
      return convert(arguments[0], call.getArg(0)->getType(), type);
    }
    if (!commutes && !is_computable(name)) {
      Value all;
      for (const Value& argument : arguments)
        all.insert(all.end(), argument.begin(), argument.end());
      return symbols(overload, call.getType(), all);
    }
    Value result(width(call.getType()));
    for (std::size_t k = 0; k < result.size(); ++k) {
      Value lane;
      for (const Value& argument : arguments) lane.push_back(argument[k % argument.size()]);
      if (is_extreme) {
        result[k] = name == "min" ? terms_.integer_minimum(lane[0], lane[1])
                                  : terms_.integer_maximum(lane[0], lane[1]);
      } else {
        result[k] =
            commutes ? terms_.apply_commuting(overload, lane) : terms_.apply(overload, lane);
        if (is_computable(name)) explain(result[k], name, type);
      }
    }
    return result;
  }

  Value unary(const clang::UnaryOperator& operation, Values& variables) {
    const Expr& operand = *operation.getSubExpr();
    const QualType type = operation.getType();
    const std::string name =
        "unary " + clang::UnaryOperator::getOpcodeStr(operation.getOpcode()).str();
    if (operation.getOpcode() == clang::UO_AddrOf) throw Unsure{};
    if (!operation.isArithmeticOp() && !operation.isIncrementDecrementOp())
      return opaque(operation, name, variables);

    Value before = value(&operand, variables);
    if (operation.isArithmeticOp()) {
      for (Term& term : before)
        term = explain(terms_.apply(name + type.getAsString(), {term}), name, type);
      return before;
    }
    if (!type->isRealType() || type->isBooleanType()) throw Unsure{};
    const Term one = explain(terms_.apply("one"), "constant", type, 1);
    Value after =
        operate(operation.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, type, before, {one});
    assign(operand, after, variables);
    return operation.isPrefix() ? after : before;
  }

  /// Anything whose value follows from its kind, its type and its operands.
  Value opaque(const Expr& expression, const std::string& name, Values& variables) {
    return symbols(text(name, expression.getType().getAsString()), expression.getType(),
                   operands(expression, variables));
  }

  Value operands(const Expr& expression, Values& variables) {
    Value all;
    for (const Stmt* child : expression.children()) {
      const Value part = value(llvm::dyn_cast_or_null<Expr>(child), variables);
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }

  Value value(const Expr* expression, Values& variables) {
    if (expression == nullptr || ++steps_ > most_steps) throw Unsure{};
    const Expr& e = *expression->IgnoreParens();
    const QualType type = e.getType();

    if (llvm::isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral,
                  clang::UnaryExprOrTypeTraitExpr>(e)) {
      Expr::EvalResult found;
      if (!e.EvaluateAsRValue(found, unit_.ast)) throw Unsure{};
      const llvm::APInt bits = found.Val.isFloat() ? found.Val.getFloat().bitcastToAPInt()
                                                   : llvm::APInt(found.Val.getInt());
      return constant(text(type.getAsString(), ' ', bits.getZExtValue()), e);
    }
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&e)) {
      const auto known = variables.find(name->getDecl());
      if (known != variables.end()) return known->second;
      return constant(text("constant ", name->getDecl()->getID()), e);
    }
    if (const auto part = as_part(e)) {
      const Value whole = value(part->first, variables);
      Value picked;
      for (const std::size_t k : part->second) picked.push_back(whole.at(k));
      return picked;
    }
    if (const auto* conversion = dyn_cast<clang::CastExpr>(&e)) return cast(*conversion, variables);
    if (const auto* operation = dyn_cast<clang::BinaryOperator>(&e))
      return binary(*operation, variables);
    if (const auto* invocation = dyn_cast<clang::CallExpr>(&e)) return call(*invocation, variables);
    if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&e)) {
      const Value condition = value(choice->getCond(), variables);
      return choose(condition, conditional_value(choice->getTrueExpr(), variables),
                    conditional_value(choice->getFalseExpr(), variables));
    }
    if (const auto* operation = dyn_cast<clang::UnaryOperator>(&e))
      return unary(*operation, variables);
    if (llvm::isa<clang::InitListExpr, clang::CompoundLiteralExpr, clang::ImplicitValueInitExpr>(
            e)) {
      Value all = operands(e, variables);
      all.resize(width(type), terms_.explain(terms_.apply("zero"), {"constant"}));
      return all;
    }
    if (llvm::isa<clang::ArraySubscriptExpr, clang::AsTypeExpr>(e)) {
      return opaque(e, e.getStmtClassName(), variables);
    }
    throw Unsure{};
  }

  const Unit& unit_;
  Terms& terms_;
  std::size_t steps_ = 0;
};

}  // namespace

std::optional<Runs> run_on_symbols(const Unit& unit, const clang::FunctionDecl& function,
                                   bool also_swapped) {
  if (function.getNumParams() < 2 ||
      !unit.ast.hasSameUnqualifiedType(function.getParamDecl(0)->getType(),
                                       function.getParamDecl(1)->getType())) {
    return std::nullopt;
  }
  try {
    Runs runs;
    Interpreter interpreter(unit, runs.terms);
    std::vector<Value> arguments;
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      arguments.push_back(
          interpreter.symbols(text("argument ", arguments.size()), parameter->getType()));
    }
    runs.first = arguments[0];
    runs.second = arguments[1];
    runs.result = interpreter.call(function, arguments);
    std::swap(arguments[0], arguments[1]);
    if (also_swapped) runs.swapped_result = interpreter.call(function, arguments);
    return runs;
  } catch (const Unsure&) {
    return std::nullopt;
  } catch (const std::out_of_range&) {  // a constant subscript outside its array
    return std::nullopt;
  }
}

}  // namespace ossicle::rewriter
