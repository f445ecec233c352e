#include "rewriter/passes.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using llvm::dyn_cast;

/// Ossicle's macros come before the kernel, so even a local name like theirs gets the prefix.
void keep_from_macros(const Unit& unit, Edits& edits) {
  for (const Token& token : unit.tokens) {
    if (!token.text.starts_with("osc_") && !token.text.starts_with("OSC_")) continue;
    std::optional<std::string>& replacement = edits[token.location].replacement;
    if (!replacement) replacement = prefix_mark + token.text;
  }
}

/// Its attributes included.
clang::SourceLocation first_token(const Unit& unit, const clang::FunctionDecl& kernel) {
  auto token = std::ranges::find(unit.tokens, kernel.getLocation(), &Token::location);
  for (; token != unit.tokens.begin(); --token) {
    const clang::tok::TokenKind before = token[-1].kind;
    if (before == clang::tok::semi || before == clang::tok::r_brace) break;
  }
  while (token->kind == clang::tok::hash) ++token;
  return token->location;
}

/// The declarations that stand in for the parameters. An image or a sampler can be no variable, so
/// its uses are replaced.
std::string take_arguments(const Unit& unit, const clang::FunctionDecl& kernel, Edits& edits) {
  std::string declarations;
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    const clang::QualType type = parameter->getType();
    const std::string given = text("OSC_GIVEN", parameter->getFunctionScopeIndex());
    if (type->isImageType() || type->isSamplerT()) {
      for_each_node(kernel.getBody(), [&](const clang::Stmt& node) {
        const auto* use = dyn_cast<clang::DeclRefExpr>(&node);
        if (use != nullptr && use->getDecl() == parameter)
          edits[use->getLocation()].replacement = given;
      });
    } else if (!parameter->getName().empty()) {
      const std::string name =
          edits[parameter->getLocation()].replacement.value_or(parameter->getNameAsString());
      declarations += text(' ', declaration_of(unit, type, name), " = ", given, ';');
    }
  }
  return declarations;
}

KernelNeeds find_needs(const Unit& unit, const Functions& functions) {
  KernelNeeds needs;
  if (const auto* size = functions.back()->getAttr<clang::ReqdWorkGroupSizeAttr>()) {
    needs.group_size = {size->getXDim(), size->getYDim(), size->getZDim()};
  }
  for (const clang::FunctionDecl* function : functions) {
    for (const clang::Decl* declaration : function->decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (variable != nullptr && variable->isReferenced() &&
          variable->getType().getAddressSpace() == clang::LangAS::opencl_local) {
        needs.local_bytes += unit.ast.getTypeSizeInChars(variable->getType()).getQuantity();
      }
    }
  }
  return needs;
}

}  // namespace

void open_kernel(const Unit& unit, const Functions& functions, Edits& edits, Module& module) {
  const clang::FunctionDecl& kernel = *functions.back();
  module.kernel = find_needs(unit, functions);
  for (std::size_t k = 0; k < module.parameters.size(); ++k) {
    module.parameters[k].restricted = kernel.getParamDecl(k)->getType().isRestrictQualified();
  }

  keep_from_macros(unit, edits);
  // With a name of its own it cannot clash with a prototype, which may have had the only `kernel`.
  edits[kernel.getLocation()].replacement = kernel_prefix + module.entry;
  const bool is_marked = !kernel.getAttr<clang::OpenCLKernelAttr>()->isInherited();
  edits[first_token(unit, kernel)].before = text(interface_mark, is_marked ? "" : "kernel");
  const clang::FunctionTypeLoc type = kernel.getFunctionTypeLoc();
  edits[type.getLParenLoc()] = {"", "(OSC_PARAMETERS)", type.getRParenLoc()};
  const std::string declarations = take_arguments(unit, kernel, edits);
  edits[kernel.getBody()->getBeginLoc()].replacement = '{' + declarations;
}

}  // namespace ossicle::rewriter
