#include "rewriter/checks/origins.hpp"

#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::BinaryOperator;
using clang::Expr;
using clang::QualType;
using clang::VarDecl;
using llvm::dyn_cast;

constexpr const char* extent_type = "osc_check_extent";

std::string extent(const std::string& first, const std::string& bytes) {
  return text("osc_check_extent_of((size_t)", first, ", ", bytes, ')');
}

/// The address space that a pointer, or a struct's only one, points into.
std::string target_space(QualType type) {
  const clang::FieldDecl* field = only_pointer(type);
  const QualType target = (field != nullptr ? field->getType() : type)->getPointeeType();
  return target.isNull() ? "" : space_of(target);
}

/// The object that an lvalue is a member or a lane of.
const Expr& outermost(const Expr& lvalue) {
  const Expr* whole = &lvalue;
  while (pointer_of(*whole) == nullptr && llvm::isa<clang::MemberExpr>(whole))
    whole = llvm::cast<clang::MemberExpr>(whole)->getBase()->IgnoreParens();
  return *whole;
}

bool has_constant_pointers(const clang::DeclContext& scope) {
  return llvm::any_of(scope.decls(), [](const clang::Decl* declaration) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration))
      return has_constant_pointers(*function);
    const auto* variable = dyn_cast<VarDecl>(declaration);
    return variable && variable->hasGlobalStorage() && holds_pointers(variable->getType());
  });
}

}  // namespace

Origins::Origins(const Code& code, Editor& editor, Channel& channel)
    : code_(code), editor_(editor), channel_(channel) {
  for (const Body& body : code.bodies()) {
    for (const clang::Stmt* node : body.nodes) {
      const auto* assignment = dyn_cast<BinaryOperator>(node);
      if (assignment == nullptr || assignment->getOpcode() != clang::BO_Assign) continue;
      if (const VarDecl* variable = followed_holder(*assignment->getLHS()))
        assignments_.emplace(variable, assignment);
    }
  }
}

const VarDecl* Origins::followed_holder(const Expr& lvalue) const {
  const VarDecl* variable = holder_of(lvalue);
  const bool is_followed = variable != nullptr && variable->hasLocalStorage() &&
                           !code_.body_of(lvalue).changes.escaped.contains(variable);
  return is_followed ? variable : nullptr;
}

std::string Origins::shadow_of(const VarDecl& variable, const Body& body) {
  const auto [shadow, is_new] = shadows_.try_emplace(&variable);
  if (is_new) {
    shadow->second = editor_.variable(body, extent_type, " = {0}");
    waiting_.emplace_back(&variable, &body);
  }
  return shadow->second;
}

std::string Origins::extent_of(const Expr& pointer) {
  const Body& body = code_.body_of(pointer);
  const auto* load = dyn_cast<clang::ImplicitCastExpr>(pointer.IgnoreParens());
  if (load != nullptr && load->getCastKind() == clang::CK_LValueToRValue) {
    if (const VarDecl* variable = followed_holder(*load->getSubExpr()))
      return shadow_of(*variable, body);
  }
  const auto [known, is_new] = extents_.try_emplace(&pointer);
  if (is_new) track(pointer, known->second = editor_.variable(body, extent_type, " = {0}"));
  return known->second;
}

void Origins::set_before(const Expr& pointer, const std::string& target,
                         const std::string& extent) {
  editor_.surround(pointer, text('(', target, " = ", extent, ", "), ")");
}

void Origins::track_address(const Expr& pointer, const std::string& target) {
  const Expr& object = *addressed_by(pointer);
  const Expr& whole = outermost(object);
  if (const Expr* behind = pointer_of(whole)) return track(*behind, target);
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&whole)) {
    // An array that is declared here without its length is defined further down.
    const VarDecl* definition = llvm::cast<VarDecl>(name->getDecl())->getDefinition();
    const std::uint64_t bytes = code_.size_of(definition ? definition->getType() : whole.getType());
    return set_before(pointer, target,
                      extent('&' + editor_.name_at(name->getLocation()), text(bytes)));
  }
  editor_.surround(pointer,
                   text('(', editor_.cast_to_pointer(pointer.getType()->getPointeeType()),
                        "osc_check_note_", target_space(pointer.getType()), '('),
                   text(", ", code_.size_of(object.getType()), ", &", target, "))"));
}

// The right side may still use the old pointer, so the extent changes last.
void Origins::track_assignment(const BinaryOperator& assignment, const std::string& target) {
  const std::string assigned = plain_text(editor_, *assignment.getLHS());
  editor_.surround(assignment, "(",
                   text(", ", target, " = ", extent_of(*assignment.getRHS()), ", ", assigned, ')'));
}

void Origins::track(const Expr& given, const std::string& target) {
  const Expr& pointer = *given.IgnoreParens();
  const Body& body = code_.body_of(pointer);
  const Expr* lvalue = assigned_by(pointer);
  if (addressed_by(pointer) != nullptr) return track_address(pointer, target);
  if (const auto* list = dyn_cast<clang::InitListExpr>(&pointer)) {
    if (pointer_in(*list) != nullptr) track(*pointer_in(*list), target);
    return;
  }
  if (const auto* cast = dyn_cast<clang::CastExpr>(&pointer)) {
    const Expr& operand = *cast->getSubExpr()->IgnoreParens();
    // No extent has room for a null pointer, so any will do.
    if (cast->getCastKind() == clang::CK_NullToPointer) return;
    if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&operand))
      return track(*literal->getInitializer(), target);
    if (cast->getCastKind() == clang::CK_LValueToRValue) {
      lvalue = &operand;
    } else if (!target_space(operand.getType()).empty()) {
      return track(operand, target);
    }
  } else if (const auto* operation = dyn_cast<BinaryOperator>(&pointer)) {
    const bool assigns = operation->getOpcode() == clang::BO_Assign;
    if (assigns && followed_holder(*lvalue)) return track_assignment(*operation, target);
    const bool is_left =
        operation->isAdditiveOp() && operation->getLHS()->getType()->isPointerType();
    if (!operation->isCompoundAssignmentOp())
      return track(*(is_left ? operation->getLHS() : operation->getRHS()), target);
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&pointer)) {
    track(*choice->getTrueExpr(), target);
    return track(*choice->getFalseExpr(), target);
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(&pointer)) {
    if (only_pointer(member->getBase()->getType())) return track(*member->getBase(), target);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(&pointer);
             call && code_.callee_of(*call)) {
    results_[call] = target;
    const Body& callee = *code_.callee_of(*call);
    if (!returning_.insert(&callee).second) return;
    for (const clang::Stmt* node : callee.nodes) {
      if (const auto* exit = dyn_cast<clang::ReturnStmt>(node))
        track(*exit->getRetValue(), "*osc_check_returned");
    }
    return;
  }
  if (const VarDecl* variable = lvalue != nullptr ? followed_holder(*lvalue) : nullptr)
    return set_before(pointer, target, shadow_of(*variable, body));
  searched_.insert(target_space(pointer.getType()));
  set_before(pointer, target, "osc_check_anywhere()");
}

std::string Origins::extent_at_entry(const clang::ParmVarDecl& parameter) const {
  const std::string name = editor_.name_at(parameter.getLocation());
  const QualType type = parameter.getType();
  if (type->isPointerType()) {
    const bool is_windows = target_space(type) == "private";
    return extent(
        name, is_windows ? text(code_.size_of(parameter.getOriginalType())) : bytes_of(parameter));
  }
  const bool is_line = llvm::any_of(type->getAsRecordDecl()->fields(),
                                    [](auto* field) { return field->getName() == "stride"; });
  const std::string count =
      is_line ? text("max((", name, ".size - 1) * ", name, ".stride + 1, 0L)") : name + ".size";
  return extent(name + ".data", text(count, " * sizeof(*", name, ".data)"));
}

void Origins::follow(const VarDecl& variable, const Body& body) {
  const std::string shadow = shadows_.at(&variable);
  for (auto [at, end] = assignments_.equal_range(&variable); at != end; ++at)
    track_assignment(*at->second, shadow);
  const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable);
  if (parameter == nullptr) {
    if (variable.hasInit()) track(*variable.getInit(), shadow);
  } else if (&body == &code_.entry()) {
    editor_.begin_with(body, text(shadow, " = ", extent_at_entry(*parameter), ';'));
  } else {
    // By address, since the arguments may be evaluated in any order.
    editor_.add_parameter(body, text("const ", extent_type, "* ", shadow, "_given"));
    editor_.begin_with(body, text(shadow, " = *", shadow, "_given;"));
    for (const clang::CallExpr* call : body.calls)
      editor_.add_argument(*call,
                           '&' + extent_of(*call->getArg(parameter->getFunctionScopeIndex())));
  }
}

void Origins::list_all(const std::string& space) {
  const Body& entry = code_.entry();
  std::vector<std::string> given;
  for (const clang::ParmVarDecl* parameter : entry.function->parameters()) {
    if (target_space(parameter->getType()) == space && !parameter->getName().empty())
      given.push_back(extent_at_entry(*parameter));
  }
  // A table of pointers may lead to any other constant.
  if (space == "constant" && has_constant_pointers(*code_.ast().getTranslationUnitDecl()))
    given.push_back(extent("0", "LONG_MAX"));

  // Without recursion each variable exists only once, so each has a fixed place in the list.
  std::map<const void*, std::size_t> places;
  for (const Body& body : code_.bodies()) {
    for (const clang::Stmt* node : body.nodes) {
      const auto* pointer = dyn_cast<Expr>(node);
      const Expr* object = pointer != nullptr ? addressed_by(*pointer) : nullptr;
      if (object == nullptr || llvm::isa<clang::ParenExpr>(node) ||
          target_space(pointer->getType()) != space || pointer_of(outermost(*object))) {
        continue;
      }
      const VarDecl* variable = named_variable(outermost(*object));
      const void* identity = variable != nullptr ? static_cast<const void*>(variable) : object;
      const std::size_t place =
          places.try_emplace(identity, given.size() + places.size()).first->second;
      track_address(*pointer, text(channel_.state(body), "->in_", space, ".all[", place, ']'));
    }
  }
  const std::size_t count = given.size() + places.size();
  if (count == 0) return;
  const std::string list = editor_.new_name();
  editor_.begin_with(
      entry, text(extent_type, ' ', list, '[', count, "] = {", join(given, ", "),
                  "}; osc_checks->in_", space, " = (osc_check_list){", list, ", ", count, "};"));
}

void Origins::finish() {
  while (!waiting_.empty()) {
    const auto [variable, body] = waiting_.back();
    waiting_.pop_back();
    follow(*variable, *body);
  }
  for (const Body& body : code_.bodies()) {
    if (!returning_.contains(&body)) continue;
    editor_.add_parameter(body, text(extent_type, "* osc_check_returned"));
    for (const clang::CallExpr* call : body.calls) {
      const auto wanted = results_.find(call);
      editor_.add_argument(
          *call,
          '&' + (wanted != results_.end() ? wanted->second
                                          : editor_.variable(code_.body_of(*call), extent_type)));
    }
  }
  for (const std::string& space : searched_) list_all(space);
}

}  // namespace ossicle::rewriter
