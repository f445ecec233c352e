#include "rewriter/checks/checks.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::BinaryOperator;
using clang::Expr;
using clang::QualType;
using clang::Stmt;
using llvm::dyn_cast;

/// The type in which an operation is done, which for `a += b` need not be that of `a`.
QualType working_type(const Expr& operation) {
  const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&operation);
  return compound != nullptr ? compound->getComputationResultType() : operation.getType();
}

clang::BinaryOperatorKind plain_opcode(const BinaryOperator& operation) {
  return operation.isCompoundAssignmentOp()
             ? BinaryOperator::getOpForCompoundAssignment(operation.getOpcode())
             : operation.getOpcode();
}

/// Calls `visit` for the user's expressions. The OpenCL header's macros are printed by name.
template <class Visit>
void for_each_expression(const Code& code, const Visit& visit) {
  const clang::SourceManager& sources = code.ast().getSourceManager();
  for (const Body& body : code.bodies()) {
    if (body.is_own) continue;
    for (const Stmt* node : body.nodes) {
      if (!llvm::isa<BinaryOperator, clang::UnaryOperator>(node)) continue;
      const auto& expression = llvm::cast<Expr>(*node);
      const clang::SourceLocation written = sources.getSpellingLoc(expression.getExprLoc());
      if (sources.getFileID(written) != code.unit().system_header) visit(expression);
    }
  }
}

class Wrapper {
 public:
  explicit Wrapper(const Workshop& shop) : shop_(shop), editor_(shop.editor) {}

  void wrap(const Expr& operation) {
    if (!may_overflow(&operation)) return;
    const std::string name = name_of(operation);
    const std::string to_signed = text('(', name, ")("), to_unsigned = text("(u", name, ")(");
    if (const auto* binary = dyn_cast<BinaryOperator>(&operation)) {
      // A chain stays unsigned throughout, so its brackets nest no deeper than the user's.
      const Expr& right = *binary->getRHS();
      if (!is_link(binary) || !is_link(right.IgnoreParens()))
        editor_.surround(operation, right, right, to_unsigned, ")");
      const bool is_inner = is_link(shop_.code.user_of(operation));
      if (is_link(binary) && !is_inner) editor_.surround(operation, to_signed, ")");
      return;
    }
    const auto& unary = llvm::cast<clang::UnaryOperator>(operation);
    if (unary.getOpcode() == clang::UO_Minus) {
      editor_[unary.getOperatorLoc()].replacement = text(to_signed, '-', to_unsigned);
      return editor_.surround(operation, "", "))");
    }
    const char* sign = unary.isIncrementOp() ? "+" : "-";
    const std::string step = text(' ', sign, "= ", to_unsigned, "1))");
    editor_[unary.getOperatorLoc()].replacement = "";
    if (unary.isPrefix()) return editor_.surround(operation, "(", step);
    editor_.surround(operation, text('(', to_signed, '('),
                     text(step, unary.isIncrementOp() ? " - " : " + ", to_unsigned, "1)))"));
  }

 private:
  /// Narrower types and vectors wrap by themselves.
  std::string name_of(const Expr& operation) const {
    const QualType type = working_type(operation);
    if (!type->isSignedIntegerType()) return "";
    const std::uint64_t size = shop_.code.size_of(type);
    return size == 4 ? "int" : size == 8 ? "long" : "";
  }

  bool may_overflow(const Stmt* node) const {
    bool computes = false;
    if (const auto* binary = llvm::dyn_cast_or_null<BinaryOperator>(node)) {
      const clang::BinaryOperatorKind kind = plain_opcode(*binary);
      computes = (kind == clang::BO_Add || kind == clang::BO_Sub || kind == clang::BO_Mul) &&
                 !binary->getRHS()->getType()->isPointerType();
    } else if (const auto* unary = llvm::dyn_cast_or_null<clang::UnaryOperator>(node)) {
      computes = unary->isIncrementDecrementOp() || unary->getOpcode() == clang::UO_Minus;
    }
    return computes && !name_of(*llvm::cast<Expr>(node)).empty() &&
           shop_.ranges.may_overflow(*llvm::cast<Expr>(node));
  }

  bool is_link(const Stmt* node) const {
    return may_overflow(node) && node->getStmtClass() == Stmt::BinaryOperatorClass;
  }

  const Workshop& shop_;
  Editor& editor_;
};

/// `@` stands for the type. `?:` chooses lane by lane for vectors.
std::string division_functions(const Type& type) {
  constexpr std::string_view pattern =
      "OSC_CHECK_INLINE @ $divisor_@(@ b, uint site, osc_check_state* checks) {\n"
      "  osc_check(ALL(b != (@)0), KIND, 0, 0, site, checks);\n"
      "  return b != (@)0 ? b : (@)1;\n}\n"
      "OSC_CHECK_INLINE @ $quotient_@(@ a, @ b, uint site, osc_check_state* checks) {\n"
      "  const @ quotient = a / (NEGATES ? (@)1 : $divisor_@(b, site, checks));\n"
      "  return NEGATES ? as_@(-as_UNSIGNED(a)) : quotient;\n}\n"
      "OSC_CHECK_INLINE @ $remainder_@(@ a, @ b, uint site, osc_check_state* checks) {\n"
      "  return a % (NEGATES ? (@)1 : $divisor_@(b, site, checks));\n}\n";
  const bool is_signed = is_signed_integer(type.number);
  std::string code(pattern);
  const std::pair<const char*, std::string> words[] = {
      {"OSC_CHECK_INLINE", "__attribute__((always_inline))"},
      {"NEGATES", is_signed ? "b == (@)-1" : "false"},
      {"UNSIGNED", is_signed ? "u@" : "@"},
      {"ALL", type.count > 1 ? "all" : ""},
      {"KIND", code_of(Fault::division)},
      {"$", prefix_mark + std::string("osc_check_")},
      {"@", type.name}};
  for (const auto& [word, replacement] : words) replace_all(code, word, replacement);
  return code;
}

bool is_safe_division(const Workshop& shop, const BinaryOperator& division) {
  const QualType type = working_type(division);
  const Expr& right = *division.getRHS();
  if (type->isVectorType()) {
    const Possible divisor = shop.ranges.of(*right.IgnoreParenImpCasts());
    return divisor && divisor->low > 0 && divisor->high < 128;
  }
  // It may be part of a constant, such as the length of an array.
  if (Expr::EvalResult constant; right.EvaluateAsInt(constant, shop.code.ast()) &&
                                 constant.Val.getInt().isStrictlyPositive()) {
    return true;
  }
  const Possible divisor = shop.ranges.of(right);
  const Possible dividend = shop.ranges.of(*division.getLHS());
  const bool may_be_lowest = !dividend || dividend->low <= INT32_MIN;
  return divisor && (divisor->low > 0 || divisor->high < (may_be_lowest ? -1 : 0));
}

void check_division(const Workshop& shop, const BinaryOperator& division) {
  Editor& editor = shop.editor;
  const Type type = describe(shop.code.unit(), working_type(division), {});
  editor.define(division_functions(type));
  const auto call = [&](const char* name) {
    return text(prefix_mark, "osc_check_", name, '_', type.name, '(');
  };
  const std::string open = call(plain_opcode(division) == clang::BO_Div ? "quotient" : "remainder");
  const std::string close = text(", ", shop.channel.site(division), ')');
  Edit& sign = editor[division.getOperatorLoc()];
  const Expr& left = *division.getLHS();
  const Expr& right = *division.getRHS();
  if (!division.isCompoundAssignmentOp()) {
    sign.replacement = ",";
    editor.surround(division, open, close);
  } else if (const std::string target = plain_text(editor, left); !target.empty()) {
    sign.replacement = text("= ", open, target, ',');
    editor.surround(division, "", close);
  } else if (left.isOrdinaryOrBitFieldObject()) {
    const std::string element = describe(shop.code.unit(), left.getType(), {}).name;
    const std::string pointer =
        editor.variable(shop.code.body_of(division),
                        text(left.getType().getQualifiers().getAsString(), ' ', element, '*'));
    sign.replacement = text("), *", pointer, " = ", open, '*', pointer, ',');
    editor.surround(division, text('(', pointer, " = &("), close + ')');
  } else {
    // Lanes have no address. In 64 bits, the quotient of two ints always fits.
    editor.surround(division, right, right, (type.name == "int" ? "(long)" : "") + call("divisor"),
                    close);
  }
}

}  // namespace

void wrap_arithmetic(const Workshop& shop) {
  Wrapper wrapper(shop);
  for_each_expression(shop.code, [&](const Expr& operation) { wrapper.wrap(operation); });
}

void check_divisions(const Workshop& shop) {
  for_each_expression(shop.code, [&](const Expr& operation) {
    const auto* division = dyn_cast<BinaryOperator>(&operation);
    if (division == nullptr || !working_type(operation)->hasIntegerRepresentation()) return;
    const clang::BinaryOperatorKind kind = plain_opcode(*division);
    if ((kind == clang::BO_Div || kind == clang::BO_Rem) && !is_safe_division(shop, *division))
      check_division(shop, *division);
  });
}

}  // namespace ossicle::rewriter
