#include "rewriter/passes.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using clang::LangAS;
using clang::QualType;
using llvm::dyn_cast;

/// The entry's parameters that a pointer may have come from, one bit each. Those from the 64th on
/// share the last bit.
using Origins = std::uint64_t;
constexpr Origins anywhere = ~Origins{0};

Origins origin(std::size_t parameter) { return Origins{1} << std::min<std::size_t>(parameter, 63); }

/// Follows pointers through variables and calls, ignoring the order of statements. Each call is
/// followed with its own arguments, so a helper can serve an input and an output alike.
class Tracker {
 public:
  explicit Tracker(const Unit& unit) : unit_(unit) {}

  Origins written_by(const clang::FunctionDecl& entry) {
    std::vector<Origins> arguments;
    for (const clang::ParmVarDecl* parameter : entry.parameters()) {
      arguments.push_back(holds_pointers(parameter->getType()) ? origin(arguments.size()) : 0);
    }
    for (Origins before = anywhere; before != stashed_ || calls_.empty();) {
      before = stashed_;
      calls_.clear();
      call(entry, arguments);
    }
    return written_;
  }

 private:
  struct Frame {
    std::map<const clang::ValueDecl*, Origins> variables;
    Origins result = 0;
  };

  /// An lvalue: part of a variable, or else behind a pointer.
  struct Location {
    const clang::ValueDecl* variable = nullptr;
    Origins pointer = 0;
    LangAS space = LangAS::opencl_private;
    bool in_union = false;
  };

  Origins call(const clang::FunctionDecl& function, const std::vector<Origins>& arguments) {
    const auto [known, is_new] = calls_.try_emplace({&function, arguments});
    if (!is_new) return known->second;
    Frame frame;
    for (unsigned k = 0; k < function.getNumParams() && k < arguments.size(); ++k) {
      frame.variables[function.getParamDecl(k)] = arguments[k];
    }
    for (bool changed = true; changed;) {
      const auto before = frame.variables;
      value(function.getBody(), frame);
      changed = before != frame.variables;
    }
    return known->second = frame.result;
  }

  Location behind(const Expr& pointer, Frame& frame) {
    return {nullptr, value(&pointer, frame), pointer.getType()->getPointeeType().getAddressSpace()};
  }

  Location locate(const Expr& lvalue, Frame& frame) {
    const Expr* bare = lvalue.IgnoreParens();
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(bare)) return {name->getDecl()};
    if (const auto* member = dyn_cast<clang::MemberExpr>(bare)) {
      const Expr& base = *member->getBase();
      Location location = member->isArrow() ? behind(base, frame) : locate(base, frame);
      location.in_union |=
          llvm::cast<clang::RecordDecl>(member->getMemberDecl()->getDeclContext())->isUnion();
      return location;
    }
    if (const auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(bare)) {
      return lanes->isArrow() ? behind(*lanes->getBase(), frame) : locate(*lanes->getBase(), frame);
    }
    if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(bare)) {
      value(element->getIdx(), frame);
      const Expr& base = *element->getBase();
      return base.getType()->isPointerType() ? behind(base, frame) : locate(base, frame);
    }
    const auto* unary = dyn_cast<clang::UnaryOperator>(bare);
    if (unary != nullptr && unary->getOpcode() == clang::UO_Deref) {
      return behind(*unary->getSubExpr(), frame);
    }
    // A temporary, such as a compound literal.
    stashed_ |= bare->isPRValue() ? value(bare, frame) : children(*bare, frame);
    return {nullptr, 0, bare->getType().getAddressSpace()};
  }

  Origins load(const Expr& lvalue, Frame& frame) {
    const Location location = locate(lvalue, frame);
    if (!holds_pointers(lvalue.getType())) return 0;
    if (location.in_union) return anywhere;
    if (location.variable != nullptr) return frame.variables[location.variable];
    const bool is_private =
        location.space == LangAS::opencl_private || location.space == LangAS::Default;
    return is_private ? stashed_ : anywhere;
  }

  void write_behind(const Location& location) {
    if (location.space != LangAS::opencl_global) return;
    written_ |= location.pointer != 0 ? location.pointer : anywhere;
  }

  void store(const Expr& lvalue, Origins origins, Frame& frame) {
    const Location location = locate(lvalue, frame);
    (location.variable != nullptr ? frame.variables[location.variable] : stashed_) |= origins;
    write_behind(location);
  }

  Origins address(const Expr& lvalue, Frame& frame) {
    const Location location = locate(lvalue, frame);
    if (location.variable != nullptr && holds_pointers(location.variable->getType())) {
      Origins& held = frame.variables[location.variable];
      held = stashed_ |= location.in_union ? anywhere : held;
    }
    return location.pointer;
  }

  Origins cast(const clang::CastExpr& cast, Frame& frame) {
    const Expr& operand = *cast.getSubExpr();
    if (cast.getCastKind() == clang::CK_LValueToRValue) return load(operand, frame);
    if (cast.getCastKind() == clang::CK_ArrayToPointerDecay) return address(operand, frame);
    const Origins origins = value(&operand, frame);
    if (cast.getCastKind() == clang::CK_PointerToIntegral) stashed_ |= origins;
    return cast.getCastKind() == clang::CK_IntegralToPointer ? anywhere : origins;
  }

  Origins call(const clang::CallExpr& expression, Frame& frame) {
    std::vector<Origins> arguments;
    for (const Expr* argument : expression.arguments()) arguments.push_back(value(argument, frame));
    const clang::FunctionDecl* callee = expression.getDirectCallee();
    if (callee != nullptr && !unit_.is_built_in(*callee)) {
      return call(*callee->getDefinition(), arguments);
    }
    // A built-in function writes through what it takes as a pointer that is not to const.
    for (unsigned k = 0; k < arguments.size(); ++k) {
      const QualType target = expression.getArg(k)->getType()->getPointeeType();
      if (!target.isNull() && !target.isConstQualified()) {
        write_behind({nullptr, arguments[k], target.getAddressSpace()});
      }
    }
    return anywhere;
  }

  Origins children(const clang::Stmt& node, Frame& frame) {
    Origins origins = 0;
    for (const clang::Stmt* child : node.children()) origins |= value(child, frame);
    return origins;
  }

  Origins evaluate(const clang::Stmt& node, Frame& frame) {
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(&node)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
          const Origins initial = value(variable->getInit(), frame);
          frame.variables[variable] |= initial;
        }
      }
      return 0;
    }
    if (llvm::isa<clang::ReturnStmt>(node)) return frame.result |= children(node, frame);
    if (const auto* conversion = dyn_cast<clang::CastExpr>(&node)) return cast(*conversion, frame);
    if (const auto* expression = dyn_cast<clang::CallExpr>(&node)) return call(*expression, frame);
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&node);
        binary != nullptr && binary->isAssignmentOp()) {
      const Origins origins = value(binary->getRHS(), frame);
      store(*binary->getLHS(), origins, frame);
      return origins | load(*binary->getLHS(), frame);
    }
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&node)) {
      if (unary->getOpcode() == clang::UO_AddrOf) return address(*unary->getSubExpr(), frame);
      if (unary->isIncrementDecrementOp()) {
        store(*unary->getSubExpr(), 0, frame);
        return load(*unary->getSubExpr(), frame);
      }
    }
    if (llvm::isa<clang::AsmStmt, clang::AtomicExpr>(node)) {
      const Origins operands = children(node, frame);
      written_ |= operands | stashed_;
      return stashed_ |= operands;
    }
    return children(node, frame) | (llvm::isa<clang::AsTypeExpr>(node) ? anywhere : 0);
  }

  Origins value(const clang::Stmt* node, Frame& frame) {
    if (node == nullptr) return 0;
    const Origins origins = evaluate(*node, frame);
    const auto* expression = dyn_cast<Expr>(node);
    return expression == nullptr || holds_pointers(expression->getType()) ? origins : 0;
  }

  const Unit& unit_;
  std::map<std::pair<const clang::FunctionDecl*, std::vector<Origins>>, Origins> calls_;
  /// What may be in private memory that is reached through pointers, which is not told apart.
  Origins stashed_ = 0;
  Origins written_ = 0;
};

}  // namespace

bool holds_pointers(QualType type) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  const clang::RecordDecl* record = element->getAsRecordDecl();
  if (record == nullptr) return element->isPointerType();
  return llvm::any_of(record->fields(), [](const clang::FieldDecl* field) {
    return holds_pointers(field->getType());
  });
}

std::vector<bool> find_writes(const Unit& unit, const clang::FunctionDecl& entry) {
  const Origins written = Tracker(unit).written_by(entry);
  std::vector<bool> result(entry.getNumParams());
  for (std::size_t k = 0; k < result.size(); ++k) result[k] = (written & origin(k)) != 0;
  return result;
}

}  // namespace ossicle::rewriter
