#include "rewriter/passes.hpp"

namespace ossicle::rewriter {
namespace {

bool depends_on_launch(const clang::FunctionDecl& built_in) {
  const llvm::StringRef name = built_in.getName();
  return name == "get_global_id" || name == "get_global_size" || name == "get_group_id" ||
         name == "get_num_groups";
}

void add_parameter(const clang::FunctionDecl& function, Edits& edits) {
  for (const clang::FunctionDecl* declaration : function.redecls()) {
    const clang::FunctionTypeLoc type = declaration->getFunctionTypeLoc();
    if (type.isNull()) continue;
    if (function.getNumParams() > 0) {
      edits[type.getRParenLoc()].before += ", osc_item osc_self";
    } else {
      edits[type.getLParenLoc()] = {"", "(osc_item osc_self)", type.getRParenLoc()};
    }
  }
}

}  // namespace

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
      edits[call->getRParenLoc()].before += call->getNumArgs() > 0 ? ", osc_self" : "osc_self";
      takers.insert(function);
    });
    if (takers.contains(function)) add_parameter(*function, edits);
  }
  return takers.contains(functions.back());
}

}  // namespace ossicle::rewriter
