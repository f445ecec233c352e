#include "rewriter/frames.hpp"

namespace ossicle::rewriter {
namespace {

using llvm::dyn_cast;

// More than any stack, and far from overflowing.
constexpr std::size_t most_bytes = std::size_t{1} << 40;

bool holds_array(const Unit& unit, clang::QualType type) {
  if (as_view(unit, unit.ast.getBaseElementType(type)) != nullptr) return false;
  if (type->isConstantArrayType()) return true;
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return record != nullptr && llvm::any_of(record->fields(), [&](const clang::FieldDecl* field) {
           return holds_array(unit, field->getType());
         });
}

std::size_t bytes_of(const Unit& unit, clang::QualType type) {
  const clang::LangAS space = type.getAddressSpace();
  const bool is_private = space == clang::LangAS::opencl_private || space == clang::LangAS::Default;
  if (!is_private || !holds_array(unit, type)) return 0;
  return std::min<std::size_t>(unit.ast.getTypeSizeInChars(type).getQuantity(), most_bytes);
}

/// The copies of a function's arguments and its result.
std::size_t bytes_passed(const Unit& unit, const clang::FunctionDecl& function) {
  std::size_t bytes = bytes_of(unit, function.getReturnType());
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    bytes += bytes_of(unit, parameter->getType());
  }
  return bytes;
}

std::size_t bytes_declared(const Unit& unit, const clang::Stmt& node) {
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&node)) {
    return bytes_of(unit, literal->getType());
  }
  const auto* statement = dyn_cast<clang::DeclStmt>(&node);
  if (statement == nullptr) return 0;
  std::size_t bytes = 0;
  for (const clang::Decl* declaration : statement->decls()) {
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || !variable->isReferenced()) continue;
    // A table of constants is not copied to the stack.
    const bool is_table = variable->getType().isConstant(unit.ast) && variable->hasInit() &&
                          variable->getInit()->isConstantInitializer(unit.ast, false);
    if (!is_table) bytes += bytes_of(unit, variable->getType());
  }
  return bytes;
}

}  // namespace

Frames measure_frames(const Unit& unit, const Functions& functions) {
  std::map<const clang::FunctionDecl*, Frames> measured;
  for (const clang::FunctionDecl* function : functions) {
    std::size_t own = 0;
    Frames below;
    for_each_node(function->getBody(), [&](const clang::Stmt& node) {
      own += bytes_declared(unit, node);
      const auto* call = dyn_cast<clang::CallExpr>(&node);
      const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
      if (callee == nullptr || unit.is_built_in(*callee)) return;
      const Frames& frames = measured[callee->getDefinition()];
      below.deepest = std::max(below.deepest, frames.deepest + frames.elements);
      below.inlined += frames.inlined + frames.elements;
    });
    measured[function] = {std::min(own + below.deepest, most_bytes),
                          std::min(own + below.inlined, most_bytes), bytes_passed(unit, *function)};
  }
  return measured[functions.back()];
}

}  // namespace ossicle::rewriter
