#include "rewriter/passes.hpp"

namespace ossicle::rewriter {
namespace {

bool depends_on_launch(const clang::FunctionDecl& built_in) {
  const llvm::StringRef name = built_in.getName();
  return name == "get_global_id" || name == "get_global_size" || name == "get_group_id" ||
         name == "get_num_groups";
}

}  // namespace

void add_parameter(const Unit& unit, const clang::FunctionDecl& function,
                   const std::string& declaration, Edits& edits) {
  for (const clang::FunctionDecl* each : function.redecls()) {
    const clang::FunctionTypeLoc type = each->getFunctionTypeLoc();
    if (type.isNull()) continue;
    std::string& list = edits[type.getRParenLoc()].before;
    if (function.getNumParams() > 0 || !list.empty()) {
      list += ", " + declaration;
      continue;
    }
    list = declaration;
    const auto open = std::ranges::find(unit.tokens, type.getLParenLoc(), &Token::location);
    if (open[1].location != type.getRParenLoc()) edits[open[1].location].replacement = "";  // void
  }
}

void add_argument(const clang::CallExpr& call, const std::string& argument, Edits& edits) {
  std::string& list = edits[call.getRParenLoc()].before;
  list += (call.getNumArgs() > 0 || !list.empty() ? ", " : "") + argument;
}

bool transfer_work_item(const Unit& unit, const Functions& functions, Edits& edits) {
  std::set<const clang::FunctionDecl*> takers;
  for (const clang::FunctionDecl* function : functions) {
    for_each_node(function->getBody(), [&](const clang::Stmt& node) {
      const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
      const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
      if (callee == nullptr) return;
      if (unit.is_built_in(*callee) && depends_on_launch(*callee)) {
        edits[call->getCallee()->IgnoreParenImpCasts()->getExprLoc()].replacement =
            "osc_" + callee->getNameAsString();
      } else if (!takers.contains(callee->getDefinition())) {
        return;
      }
      add_argument(*call, "osc_self", edits);
      takers.insert(function);
    });
    if (takers.contains(function)) add_parameter(unit, *function, "osc_item osc_self", edits);
  }
  return takers.contains(functions.back());
}

}  // namespace ossicle::rewriter
