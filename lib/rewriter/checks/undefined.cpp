// Values that C leaves undefined: those of new variables, of floats that do not fit an integer, and
// of functions that return nothing.

#include "rewriter/checks/checks.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Stmt;
using llvm::dyn_cast;

const char* zero_of(clang::QualType type) { return type->isAggregateType() ? " = {}" : " = 0"; }

bool always_returns(const Stmt* statement) {
  while (const auto* choice = llvm::dyn_cast_or_null<clang::IfStmt>(statement)) {
    if (!always_returns(choice->getThen())) return false;
    statement = choice->getElse();
  }
  if (const auto* block = llvm::dyn_cast_or_null<clang::CompoundStmt>(statement)) {
    const auto last = std::find_if(block->body_rbegin(), block->body_rend(), [](const Stmt* part) {
      return !llvm::isa<clang::NullStmt>(part);
    });
    return last != block->body_rend() && always_returns(*last);
  }
  return llvm::isa_and_nonnull<clang::ReturnStmt>(statement);
}

bool may_reach_end(const Body& body) {
  return !body.is_own && !body.function->getReturnType()->isVoidType() &&
         !always_returns(body.function->getBody());
}

bool is_private(const clang::VarDecl* variable) {
  return variable != nullptr && variable->hasLocalStorage() &&
         space_of(variable->getType()) == "private" && !variable->getType()->isSamplerT();
}

/// A jump to a label further down the block passes the declaration, so the label makes up for it.
void initialise_at_labels(const Workshop& shop, const clang::DeclStmt& statement) {
  const auto* block = dyn_cast<clang::CompoundStmt>(shop.code.parent(statement));
  if (block == nullptr || !shop.code.may_be_skipped(statement)) return;
  std::string has_value, clearing;
  for (const clang::Decl* declaration : statement.decls()) {
    if (!is_private(dyn_cast<clang::VarDecl>(declaration))) continue;
    const std::string name = shop.editor.name_at(declaration->getLocation());
    clearing += text("for (uint osc_check_k = 0; osc_check_k < sizeof ", name,
                     "; ++osc_check_k) ((uchar*)&", name, ")[osc_check_k] = 0; ");
  }
  for (const auto* later = llvm::find(block->body(), &statement);
       !clearing.empty() && later != block->body_end(); ++later) {
    const Stmt* labelled = *later;
    while (llvm::isa<clang::SwitchCase, clang::LabelStmt>(labelled))
      labelled = *std::next(labelled->child_begin(),
                            std::distance(labelled->child_begin(), labelled->child_end()) - 1);
    if (labelled == *later) continue;
    if (has_value.empty()) {
      has_value = shop.editor.variable(shop.code.body_of(statement), "bool", " = false");
      shop.editor[statement.getEndLoc()].closes += has_value + " = true;";
    }
    shop.editor[labelled->getBeginLoc()].before +=
        text("if (!", has_value, ") { ", clearing, has_value, " = true; }");
  }
}

bool is_narrow_integer(const Code& code, clang::QualType type) {
  const auto* vector = type->getAs<clang::VectorType>();
  if (vector != nullptr) type = vector->getElementType();
  return type->isIntegerType() && !type->isBooleanType() && code.size_of(type) < sizeof(int);
}

void narrow(const Workshop& shop, const clang::Expr& node) {
  if (const auto* cast = dyn_cast<clang::CastExpr>(&node)) {
    const clang::Expr& value = *cast->getSubExpr();
    if (cast->getCastKind() == clang::CK_FloatingToIntegral &&
        !value.isEvaluatable(shop.code.ast()))
      shop.editor.surround(node, value, value, "(int)(", ")");
    return;
  }
  const auto* call = dyn_cast<clang::CallExpr>(&node);
  if (call == nullptr || shop.code.callee_of(*call)) return;
  // Such as `convert_uchar4_rte`.
  const std::vector<std::string> words = split(callee_name(*call).str(), "_");
  if (words.size() < 2 || words[0] != "convert" || llvm::is_contained(words, "sat") ||
      !call->getArg(0)->getType()->hasFloatingRepresentation()) {
    return;
  }
  const std::string lanes = words[1].substr(words[1].find_last_not_of("123468") + 1);
  const clang::Expr& value = *call->getArg(0);
  shop.editor[call->getBeginLoc()].replacement = "convert_" + words[1];
  shop.editor.surround(node, value, value,
                       text("convert_int", lanes, words.size() > 2 ? '_' + words[2] : "", '('),
                       ")");
}

}  // namespace

void initialise_variables(const Workshop& shop) {
  for (const Body& body : shop.code.bodies()) {
    if (body.is_own) continue;
    for (const Stmt* node : body.nodes) {
      const auto* statement = dyn_cast<clang::DeclStmt>(node);
      if (statement == nullptr) continue;
      initialise_at_labels(shop, *statement);
      for (const clang::Decl* declaration : statement->decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(declaration);
        if (!is_private(variable) || variable->hasInit()) continue;
        shop.editor[shop.editor.token_after(*statement, *variable).location].opens +=
            zero_of(variable->getType());
      }
    }
  }
}

void narrow_in_two_steps(const Workshop& shop) {
  for (const Body& body : shop.code.bodies()) {
    for (const Stmt* node : body.nodes) {
      const auto* value = dyn_cast<clang::Expr>(node);
      if (!body.is_own && value != nullptr && is_narrow_integer(shop.code, value->getType()))
        narrow(shop, *value);
    }
  }
}

void check_ends(const Workshop& shop) {
  for (const Body& body : shop.code.bodies()) {
    if (!may_reach_end(body)) continue;
    const clang::SourceLocation end = body.function->getBody()->getEndLoc();
    shop.editor[end].opens +=
        text("osc_check(false, ", code_of(Fault::no_result), ", 0, 0, ",
             shop.channel.site(body, end, body.function->getName().str()), ");");
  }
}

void return_at_ends(const Workshop& shop) {
  for (const Body& body : shop.code.bodies()) {
    if (!may_reach_end(body)) continue;
    const clang::FunctionDecl& function = *body.function;
    const auto is_return = [](const Stmt* node) { return llvm::isa<clang::ReturnStmt>(node); };
    if (llvm::none_of(body.nodes, is_return)) {
      refuse(shop.code.unit().place(function.getBody()->getEndLoc()),
             text('`', function.getNameAsString(), "` does not return a value"));
    }
    const clang::QualType type = function.getReturnType().getUnqualifiedType();
    shop.editor[function.getBody()->getEndLoc()].opens +=
        text(shop.editor.spell(type, "osc_check_none"), zero_of(type), "; return osc_check_none;");
  }
}

}  // namespace ossicle::rewriter
