#include "rewriter/maths.hpp"

#include "support/range.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

constexpr std::string_view names[] = {"acos",  "asin",  "atan", "atan2", "cbrt",  "cos",
                                      "cosh",  "erf",   "erfc", "exp",   "exp10", "exp2",
                                      "expm1", "hypot", "log",  "log10", "log1p", "log2",
                                      "pow",   "sin",   "sinh", "tan",   "tanh"};

constexpr std::string_view names_for_doubles[] = {
    "cos", "cosh", "exp", "exp2", "expm1", "log", "log10", "log1p", "log2", "sin", "sinh", "tanh"};

// Compilers inline less by themselves. More, which is a dozen maths calls, takes long to build.
constexpr Range inlined_costs{24, 512};

/// What follows `osc_maths_` in the name of the function that takes its place, or nothing.
std::string stand_in_for(const Unit& unit, const clang::CallExpr& call) {
  const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
  if (use == nullptr || !unit.is_built_in(*use->getDecl())) return "";
  const std::string_view name = use->getDecl()->getName();
  if (call.getType()->isSpecificBuiltinType(clang::BuiltinType::Double))
    return std::ranges::count(names_for_doubles, name) > 0 ? text(name, "_double") : "";
  const auto* vector = call.getType()->getAs<clang::VectorType>();
  const clang::QualType lane = vector != nullptr ? vector->getElementType() : call.getType();
  if (std::ranges::count(names, name) == 0 ||
      !lane->isSpecificBuiltinType(clang::BuiltinType::Float))
    return "";
  return text(name, vector != nullptr ? "_lanes" : "");
}

bool is_periodic(std::string_view name) {
  return name == "sin" || name == "cos" || name == "tan" || name == "sin_double" ||
         name == "cos_double";
}

}  // namespace

void redirect_maths(const Unit& unit, const Functions& functions, Edits& edits, Module& module) {
  Effects& effects = module.effects;
  const bool can_repeat = !module.checks && !effects.side_effects && !effects.work_items &&
                          !effects.loops && !effects.indexes;
  std::set<const clang::FunctionDecl*> takers;
  for (const clang::FunctionDecl* function : functions) {
    for_each_node(function->getBody(), [&](const clang::Stmt& node) {
      const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
      const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
      if (callee == nullptr) return;
      const std::string name = stand_in_for(unit, *call);
      if (!name.empty())
        edits[call->getCallee()->IgnoreParenImpCasts()->getExprLoc()].replacement =
            "osc_maths_" + name;
      if (!is_periodic(name) && !takers.contains(callee->getDefinition())) return;
      add_argument(*call, can_repeat ? "osc_far" : "0", edits);
      if (can_repeat) takers.insert(function);
    });
    if (takers.contains(function)) add_parameter(unit, *function, "uint* osc_far", edits);
  }
  module.takes_far = takers.contains(functions.back());

  effects.wants_inlining =
      !effects.loops && inlined_costs.contains({effects.cost, effects.cost + 1});
  for (const clang::FunctionDecl* function : functions) {
    if (effects.wants_inlining && !function->hasAttr<clang::NoInlineAttr>() &&
        !unit.is_from_prelude(*function))
      edits[function->getBeginLoc()].opens += "OSC_VECTOR_INLINE ";
  }
}

}  // namespace ossicle::rewriter
