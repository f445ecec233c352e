#include "rewriter/passes.hpp"

namespace ossicle::rewriter {
namespace {

constexpr std::size_t division_cost = 4;
constexpr std::size_t exponential_cost = 24;
constexpr std::size_t transcendental_cost = 32;
constexpr std::size_t loop_cost = 64;
constexpr std::size_t highest_cost = 1 << 20;

bool begins_with_any(std::string_view name, std::initializer_list<std::string_view> beginnings) {
  return std::ranges::any_of(beginnings, [&](std::string_view b) { return name.starts_with(b); });
}

void add_built_in(const clang::FunctionDecl& function, Effects& effects, std::size_t& cost) {
  const std::string_view name = function.getName();
  effects.work_items |= (name.starts_with("get_") && !name.starts_with("get_image")) ||
                        name.find("_group") != std::string_view::npos || name == "barrier" ||
                        name.ends_with("fence");
  effects.indexes |= begins_with_any(name, {"vload", "vstore", "read_image", "prefetch"});
  // Compiler intrinsics count as pure only where Clang says so.
  const bool known_pure = function.hasAttr<clang::ConstAttr>() ||
                          function.hasAttr<clang::PureAttr>() || name == "__builtin_expect";
  effects.side_effects |= begins_with_any(name, {"printf", "atom", "write_image"}) ||
                          (name.starts_with('_') && !known_pure);

  if (begins_with_any(name, {"exp", "log"})) {
    cost += exponential_cost;
  } else if (name != "sign" && name != "signbit" &&
             begins_with_any(name, {"sin", "cos", "tan", "asin", "acos", "atan", "pow", "erf",
                                    "cbrt", "rootn", "lgamma", "tgamma", "hypot", "fmod", "rem"})) {
    cost += transcendental_cost;
  } else if (begins_with_any(name,
                             {"sqrt", "rsqrt", "length", "distance", "normalize", "native_"})) {
    cost += division_cost;
  }
}

std::size_t cost_of(const clang::BinaryOperator& operation, const clang::ASTContext& context) {
  const auto code = operation.getOpcode();
  if (code != clang::BO_Div && code != clang::BO_Rem && code != clang::BO_DivAssign &&
      code != clang::BO_RemAssign) {
    return 1;
  }
  // GPUs and vector units have no instruction that divides integers.
  const bool is_long = operation.getType()->hasIntegerRepresentation() &&
                       !operation.getRHS()->isEvaluatable(context);
  return is_long ? transcendental_cost : division_cost;
}

void add_type(const clang::Expr& expression, Effects& effects) {
  const clang::QualType type = expression.getType();
  const auto* vector = type->getAs<clang::VectorType>();
  const clang::QualType element = vector != nullptr ? vector->getElementType() : type;
  effects.floats |= element->isRealFloatingType();
  effects.halves |= element->isHalfType() && expression.isPRValue();
  effects.side_effects |=
      type.isVolatileQualified() && type.getAddressSpace() == clang::LangAS::opencl_global;
}

bool computes_address(const clang::Stmt& node) {
  if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(&node))
    return !llvm::isa<clang::IntegerLiteral>(subscript->getIdx()->IgnoreParenImpCasts());
  const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&node);
  const bool computes = llvm::isa<clang::BinaryOperator, clang::ExplicitCastExpr>(node) ||
                        (unary != nullptr && unary->isIncrementDecrementOp());
  return computes && llvm::cast<clang::Expr>(node).getType()->isPointerType();
}

}  // namespace

bool is_plain_sum(const clang::FunctionDecl& entry) {
  const auto* body = llvm::cast<clang::CompoundStmt>(entry.getBody());
  const auto* exit =
      body->size() == 1 ? llvm::dyn_cast<clang::ReturnStmt>(body->body_front()) : nullptr;
  const clang::Expr* value = exit != nullptr ? exit->getRetValue() : nullptr;
  const auto* sum =
      value != nullptr ? llvm::dyn_cast<clang::BinaryOperator>(value->IgnoreParens()) : nullptr;
  const auto parameter = [](const clang::Expr* operand) {
    const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(operand->IgnoreParenImpCasts());
    return use != nullptr ? llvm::dyn_cast<clang::ParmVarDecl>(use->getDecl()) : nullptr;
  };
  return sum != nullptr && sum->getOpcode() == clang::BO_Add &&
         parameter(sum->getLHS()) != nullptr && parameter(sum->getRHS()) != nullptr &&
         parameter(sum->getLHS()) != parameter(sum->getRHS());
}

Effects find_effects(const Unit& unit, const Functions& functions, const Loops& unrolled) {
  using llvm::dyn_cast;
  using llvm::isa;
  Effects effects;
  std::map<const clang::FunctionDecl*, std::size_t> costs;
  for (const clang::FunctionDecl* function : functions) {
    std::size_t cost = 0;
    const bool reads_window = is_window_read(unit, *function);
    for_each_node(function->getBody(), [&](const clang::Stmt& node) {
      if (const auto* expression = dyn_cast<clang::Expr>(&node)) add_type(*expression, effects);
      effects.side_effects |= isa<clang::AsmStmt, clang::AtomicExpr>(node);
      effects.indexes |= !reads_window && computes_address(node);

      if (isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::GotoStmt>(node) &&
          !unrolled.contains(&node)) {
        effects.loops = true;
        cost += loop_cost;
      } else if (const auto* operation = dyn_cast<clang::BinaryOperator>(&node)) {
        cost += cost_of(*operation, function->getASTContext());
      } else if (const auto* call = dyn_cast<clang::CallExpr>(&node)) {
        const clang::FunctionDecl* callee = call->getDirectCallee();
        if (callee == nullptr) {
          effects.side_effects = true;
        } else if (unit.is_built_in(*callee)) {
          add_built_in(*callee, effects, ++cost);
        } else {
          cost += costs[callee->getDefinition()];
        }
      }
    });
    // Nearly all of a window's read is worked out when the kernel is built.
    const bool is_free =
        reads_window || std::string_view(function->getName()).starts_with("osc_check");
    effects.cost = costs[function] = is_free ? 0 : std::min(cost, highest_cost);
  }
  return effects;
}

}  // namespace ossicle::rewriter
