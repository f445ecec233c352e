#include "rewriter/checks/rooms.hpp"

namespace ossicle::rewriter {

using clang::Expr;
using llvm::dyn_cast;

const clang::FieldDecl* only_pointer(clang::QualType type) {
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr || record->isUnion()) return nullptr;
  const auto holds = [](const clang::FieldDecl* field) { return holds_pointers(field->getType()); };
  if (llvm::count_if(record->fields(), holds) != 1) return nullptr;
  const clang::FieldDecl* field = *llvm::find_if(record->fields(), holds);
  return field->getType()->isPointerType() ? field : nullptr;
}

const clang::VarDecl* holder_of(const Expr& lvalue) {
  const Expr* whole = lvalue.IgnoreParens();
  if (const auto* member = dyn_cast<clang::MemberExpr>(whole)) {
    whole = member->getBase();
    if (only_pointer(whole->getType()) != member->getMemberDecl()) return nullptr;
  }
  const bool holds = whole->getType()->isPointerType() || only_pointer(whole->getType()) != nullptr;
  return holds ? named_variable(*whole) : nullptr;
}

const Expr* pointer_in(const clang::InitListExpr& list) {
  const clang::FieldDecl* field = only_pointer(list.getType());
  const unsigned place = field != nullptr ? field->getFieldIndex() : 0;
  const Expr* given = place < list.getNumInits() ? list.getInit(place) : nullptr;
  return llvm::isa_and_nonnull<clang::ImplicitValueInitExpr>(given) ? nullptr : given;
}

const Expr* addressed_by(const Expr& pointer) {
  const auto* unary = dyn_cast<clang::UnaryOperator>(pointer.IgnoreParens());
  if (unary == nullptr || unary->getOpcode() != clang::UO_AddrOf) return decayed_array(pointer);
  return unary->getSubExpr()->IgnoreParens();
}

Rooms::Rooms(const Code& code, const Ranges& ranges) : code_(code), ranges_(ranges) {
  for (const Body& body : code.bodies()) {
    for (const clang::ParmVarDecl* parameter : body.function->parameters()) {
      if (body.changes.touches(parameter) || !holds_pointers(parameter->getType())) continue;
      // The only array that the entry gets is that of a Stencil's windows.
      const clang::QualType declared = parameter->getOriginalType();
      const bool is_windows = declared->isArrayType() && space_of(declared) == "private";
      Room room{!body.calls.empty() ? UINT64_MAX : is_windows ? code.size_of(declared) : 0, true};
      for (const clang::CallExpr* call : body.calls) {
        const Room given = of(*call->getArg(parameter->getFunctionScopeIndex()));
        room = {std::min(room.bytes, given.bytes), room.at_start && given.at_start};
      }
      variables_[parameter] = room;
    }
    for (const clang::Stmt* node : body.nodes) {
      const auto* statement = dyn_cast<clang::DeclStmt>(node);
      if (statement == nullptr || code.may_be_skipped(*statement)) continue;
      for (const clang::Decl* declaration : statement->decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(declaration);
        if (variable == nullptr || !code.is_evaluated(variable->getInit()) ||
            body.changes.touches(variable) || !holds_pointers(variable->getType())) {
          continue;
        }
        const Room first = of(*variable->getInit());
        variables_[variable] = first;
      }
    }
  }
}

bool Rooms::is_within_object(const Expr& lvalue) const {
  const Expr* pointer = pointer_of(lvalue);
  if (pointer == nullptr) {
    const auto* member = dyn_cast<clang::MemberExpr>(&lvalue);
    return member != nullptr ? is_within_object(*member->getBase()->IgnoreParens())
                             : !llvm::isa<clang::ArraySubscriptExpr>(lvalue);
  }
  const std::uint64_t size = code_.size_of(pointer->getType()->getPointeeType());
  const std::uint64_t count = size != 0 ? of(*pointer).bytes / size : 0;
  const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&lvalue);
  return element != nullptr ? ranges_.is_below(*element->getIdx(), count) : count > 0;
}

Room Rooms::of(const Expr& pointer) const {
  if (const Expr* object = addressed_by(pointer)) {
    return {is_within_object(*object) ? code_.size_of(object->getType()) : 0,
            named_variable(*object) != nullptr};
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(&pointer))
    return pointer_in(*list) != nullptr ? of(*pointer_in(*list)) : Room{};
  const auto* cast = dyn_cast<clang::CastExpr>(pointer.IgnoreParens());
  if (cast == nullptr) return {};
  if (cast->getCastKind() == clang::CK_LValueToRValue)
    return variables_.lookup(holder_of(*cast->getSubExpr()));
  return cast->getSubExpr()->getType()->isPointerType() ? of(*cast->getSubExpr()) : Room{};
}

}  // namespace ossicle::rewriter
