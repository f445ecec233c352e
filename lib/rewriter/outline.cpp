#include "rewriter/outline.hpp"

#include "rewriter/parse.hpp"
#include "rewriter/passes.hpp"

namespace ossicle::rewriter {
namespace {

using Passing = Outline::Item::Passing;

Outline::Item item_for(const Unit& unit, const clang::NamedDecl& declaration,
                       clang::QualType type) {
  Outline::Item item;
  item.name = declaration.getNameAsString();
  item.place = unit.place(declaration.getLocation());
  item.used = declaration.isReferenced();
  item.spelling = spelling_of(unit, type);
  if (type->isPointerType()) {
    type = type->getPointeeType();
    const clang::LangAS space = type.getAddressSpace();
    item.passing = space == clang::LangAS::opencl_private ? Passing::private_pointer
                   : space == clang::LangAS::opencl_local ? Passing::local
                                                          : Passing::buffer;
  }
  item.is_const = type.isConstQualified();
  item.code = type.getUnqualifiedType().getAsString();
  for (const auto* alias = type->getAs<clang::TypedefType>(); alias != nullptr;
       alias = alias->desugar()->getAs<clang::TypedefType>()) {
    item.aliases.push_back(alias->getDecl()->getNameAsString());
  }
  if (as_view(unit, type) == nullptr) item.type = describe(unit, type, item.place);
  return item;
}

bool is_name_of(const clang::Stmt& node, const clang::ParmVarDecl& parameter) {
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&node);
  return name != nullptr && name->getDecl() == &parameter;
}

/// The value, if the statement is `*pointer = value`.
const clang::Expr* assigned_through(const clang::Stmt& statement,
                                    const clang::ParmVarDecl& pointer) {
  const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(&statement);
  if (assignment == nullptr || assignment->getOpcode() != clang::BO_Assign) return nullptr;
  const auto* target = llvm::dyn_cast<clang::UnaryOperator>(assignment->getLHS()->IgnoreParens());
  const bool matches = target != nullptr && target->getOpcode() == clang::UO_Deref &&
                       is_name_of(*target->getSubExpr()->IgnoreParenImpCasts(), pointer);
  return matches ? assignment->getRHS() : nullptr;
}

/// Looks for the assignment among the outermost statements, with no way to leave before it.
bool overwrites(const clang::FunctionDecl& function, const clang::ParmVarDecl& pointer) {
  for (const clang::Stmt* statement : function.getBody()->children()) {
    const clang::Expr* value = assigned_through(*statement, pointer);
    bool stops = false;
    for_each_node(value != nullptr ? value : statement, [&](const clang::Stmt& node) {
      stops |= is_name_of(node, pointer) || llvm::isa<clang::ReturnStmt, clang::GotoStmt>(node);
    });
    if (stops || value != nullptr) return !stops;
  }
  return false;
}

/// The operand, if the node is a subscript other than `[0]`, or arithmetic on a pointer.
const clang::Expr* moved_pointer(const Unit& unit, const clang::Stmt& node) {
  if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(&node)) {
    const auto index = subscript->getIdx()->getIntegerConstantExpr(unit.ast);
    return index && *index == 0 ? nullptr : subscript->getBase();
  }
  if (const auto* step = llvm::dyn_cast<clang::UnaryOperator>(&node)) {
    return step->isIncrementDecrementOp() ? step->getSubExpr() : nullptr;
  }
  const auto* sum = llvm::dyn_cast<clang::BinaryOperator>(&node);
  if (sum == nullptr || !(sum->isAdditiveOp() || sum->isCompoundAssignmentOp())) return nullptr;
  return sum->getLHS()->getType()->isPointerType() ? sum->getLHS() : sum->getRHS();
}

std::optional<Place> first_indexing(const Unit& unit, const clang::FunctionDecl& function,
                                    const clang::ParmVarDecl& pointer) {
  std::optional<Place> place;
  if (!pointer.getType()->isPointerType()) return place;
  for_each_node(function.getBody(), [&](const clang::Stmt& node) {
    const clang::Expr* moved = place ? nullptr : moved_pointer(unit, node);
    if (moved != nullptr && is_name_of(*moved->IgnoreParenImpCasts(), pointer)) {
      place = unit.place(node.getBeginLoc());
    }
  });
  return place;
}

Outline outline_of(const Unit& unit, const clang::FunctionDecl& function) {
  reachable_functions(unit, function);
  Outline outline{item_for(unit, function, function.getReturnType()), {}};
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    outline.parameters.push_back(item_for(unit, *parameter, parameter->getType()));
    outline.parameters.back().overwritten = overwrites(function, *parameter);
    outline.parameters.back().indexed_at = first_indexing(unit, function, *parameter);
  }
  return outline;
}

bool declares_function(const Unit& unit, const std::string& name) {
  return llvm::any_of(
      unit.ast.getTranslationUnitDecl()->lookup(&unit.ast.Idents.get(name)),
      [](const clang::NamedDecl* found) { return found->isFunctionOrFunctionTemplate(); });
}

}  // namespace

std::vector<Outline> outline(const Source& source, const std::string& further, bool required,
                             const Macros& device, Files& files) {
  std::vector<Outline> outlines;
  Prelude prelude(source.used_types(), device);
  parse(
      source, prelude, files,
      [&](const Unit& unit) {
        check_names(unit);
        outlines.push_back(outline_of(unit, find_entry(unit, source.entry())));
        if (further != outlines[0].result.name && (required || declares_function(unit, further))) {
          outlines.push_back(outline_of(unit, find_entry(unit, further)));
        }
      },
      Entry::function);
  for (Outline& found : outlines) found.depends_on_device = !prelude.tested_macros().empty();
  return outlines;
}

}  // namespace ossicle::rewriter
