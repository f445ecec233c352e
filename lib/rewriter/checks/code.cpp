#include "rewriter/checks/code.hpp"

#include "rewriter/wrapping.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;

std::vector<const Stmt*> evaluated_children(const Stmt& node) {
  if (llvm::isa<clang::UnaryExprOrTypeTraitExpr, clang::ConstantExpr>(node)) {
    // A call needs its hidden arguments even here.
    bool calls = false;
    for_each_node(&node, [&](const Stmt& part) { calls |= llvm::isa<clang::CallExpr>(part); });
    if (!calls) return {};
  }
  const auto* declarations = dyn_cast<clang::DeclStmt>(&node);
  if (declarations == nullptr) return {node.child_begin(), node.child_end()};
  std::vector<const Stmt*> initialisers;
  for (const clang::Decl* declaration : declarations->decls()) {
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (variable != nullptr && variable->hasLocalStorage())
      initialisers.push_back(variable->getInit());
  }
  return initialisers;
}

}  // namespace

Code::Code(const Unit& unit, const Functions& functions) : unit_(unit) {
  for (const clang::FunctionDecl* function : llvm::reverse(functions)) {
    const Stmt* block = function->getBody();
    const bool is_own = unit.is_from_prelude(*function) ||
                        unit.place(function->getLocation()).file == Wrapping::epilogue_name;
    by_function_[function] = &bodies_.emplace_back(Body{.function = function,
                                                        .changes = Changes({block}),
                                                        .jumps = has_jumps(*block),
                                                        .is_own = is_own});
  }
  for (Body& body : bodies_) link(body);
}

void Code::link(Body& body) {
  std::vector<std::pair<const Stmt*, Link>> waiting{
      {body.function->getBody(), {nullptr, &body, 0}}};
  while (!waiting.empty()) {
    const auto [node, own] = waiting.back();
    waiting.pop_back();
    if (node == nullptr || !links_.try_emplace(node, own).second) continue;
    body.nodes.push_back(node);
    if (const auto* call = dyn_cast<clang::CallExpr>(node); call && callee_of(*call))
      by_function_.at(callee_of(*call)->function)->calls.push_back(call);
    const std::vector<const Stmt*> children = evaluated_children(*node);
    for (const Stmt* child : llvm::reverse(children))
      waiting.push_back({child, {node, &body, own.depth + 1}});
  }
}

const Body* Code::callee_of(const clang::CallExpr& call) const {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  const auto found = by_function_.find(callee != nullptr ? callee->getDefinition() : nullptr);
  return found != by_function_.end() ? found->second : nullptr;
}

const Stmt* Code::user_of(const Stmt& node) const {
  const Stmt* user = parent(node);
  while (llvm::isa_and_nonnull<clang::ParenExpr>(user)) user = parent(*user);
  return user;
}

void Code::add_all_around(const Stmt& node, Nodes& nodes) const {
  for (const Stmt* around = &node; nodes.insert(around).second; around = parent(*around)) {
    if (parent(*around) != nullptr) continue;
    for (const clang::CallExpr* call : body_of(node).calls) add_all_around(*call, nodes);
    return;
  }
}

bool Code::may_be_skipped(const clang::DeclStmt& statement) const {
  return body_of(statement).jumps ||
         llvm::isa_and_nonnull<clang::SwitchStmt>(parent(*parent(statement)));
}

std::uint64_t Code::size_of(clang::QualType type) const {
  return type->isIncompleteType() ? 0 : ast().getTypeSizeInChars(type).getQuantity();
}

std::uint64_t Code::length_of(const Expr& array) const {
  const clang::ConstantArrayType* type = ast().getAsConstantArrayType(array.getType());
  return type != nullptr ? type->getSize().getZExtValue() : 0;
}

std::string space_of(clang::QualType type) {
  const clang::LangAS space = type.getAddressSpace();
  return space == clang::LangAS::opencl_global     ? "global"
         : space == clang::LangAS::opencl_constant ? "constant"
         : space == clang::LangAS::opencl_local    ? "local"
                                                   : "private";
}

llvm::StringRef callee_name(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  return callee != nullptr ? callee->getName() : "";
}

const Expr* decayed_array(const Expr& pointer) {
  const auto* cast = dyn_cast<clang::ImplicitCastExpr>(pointer.IgnoreParens());
  const bool decays = cast != nullptr && cast->getCastKind() == clang::CK_ArrayToPointerDecay;
  return decays ? cast->getSubExpr()->IgnoreParens() : nullptr;
}

const Expr* pointer_of(const Expr& lvalue) {
  const Expr* base = nullptr;
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&lvalue)) {
    base = element->getBase();
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(&lvalue)) {
    base = member->getBase();
  } else if (const auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(&lvalue)) {
    base = lanes->getBase();
  } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(&lvalue)) {
    base = unary->getOpcode() == clang::UO_Deref ? unary->getSubExpr() : nullptr;
  }
  return base != nullptr && base->getType()->isPointerType() ? base : nullptr;
}

}  // namespace ossicle::rewriter
