// OpenCL leaves open what integer a NaN or a float out of range converts to. Here such a conversion
// gives 0 and sets a flag. A function may convert first and test the float afterwards, so a local
// variable has a flag of its own, which counts only if the variable is read.

#include "rewriter/checks/checks.hpp"
#include "rewriter/checks/flows.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using clang::QualType;
using clang::Stmt;
using clang::VarDecl;
using llvm::dyn_cast;

std::string own_name(const std::string& name) { return text(prefix_mark, "osc_", name); }

QualType lane_of(QualType type) {
  const auto* vector = type->getAs<clang::VectorType>();
  return vector != nullptr ? vector->getElementType() : type;
}

bool loses_fraction(QualType from, QualType to) {
  return lane_of(from)->isRealFloatingType() && lane_of(to)->isIntegerType() &&
         !to->isBooleanType();
}

/// The functions that the edited code calls.
class Helpers {
 public:
  /// The beginning of a call that lets a float through if it fits. `mode` is such as `_sat_rte`.
  std::string fit(const Type& from, const Type& to, const std::string& mode,
                  const std::string& flag) {
    const std::string lanes = from.count > 1 ? text(from.count) : "";
    const std::string name = own_name(text("fit_", from.name, mode));
    const std::string lane = from.number == Number::f64 ? own_name("double") : "float";
    const std::string type = from.number == Number::f64 && lanes.empty()
                                 ? lane
                                 : text(from.number == Number::f64 ? "double" : "float", lanes);
    const char* rounding = mode.ends_with("rte")   ? "rint"
                           : mode.ends_with("rtp") ? "ceil"
                           : mode.ends_with("rtn") ? "floor"
                                                   : "";
    // `least - 1` is `least` again where floats are far apart.
    const char* fits = mode.starts_with("_sat")
                           ? "w == w"
                           : "(least - 1 < least ? w > least - 1 : w >= least) && w < above";
    if (from.number == Number::f64) {
      // A device without doubles takes their literals as floats.
      add(text("#ifdef cl_khr_fp64\ntypedef double ", lane, ";\n#else\ntypedef float ", lane,
               ";\n#endif\n"));
    }
    add(text(type, ' ', name, "(int* flag, ", lane, " least, ", lane, " above, ", type,
             " v) {\n  const ", type, " w = ", rounding,
             "(v);\n  const bool fits = ", lanes.empty() ? "" : "all", '(', fits,
             ");\n  *flag |= !fits;\n  return fits ? v : (", type, ")0;\n}\n"));
    const bool is_signed = is_signed_integer(to.number);
    const std::string above =
        text("0x1p", 8 * detail::number_type(to.number).size - (is_signed ? 1 : 0), 'f');
    return text(name, '(', flag, ", ", is_signed ? '-' + above : "0", ", ", above, ", ",
                from.number == Number::f16 ? "convert_" + type : "", '(');
  }

  /// A function, since two changes of one flag in an expression would be unsequenced.
  std::string pass_on(const std::string& from, const std::string& flag) {
    add(text("void ", own_name("pass_on"), "(int from, int* flag) { *flag |= from; }\n"));
    return text(own_name("pass_on"), '(', from, ", ", flag, ')');
  }

  std::string code() const { return '\n' + join(definitions_, ""); }

 private:
  void add(const std::string& definition) {
    if (!llvm::is_contained(definitions_, definition)) definitions_.push_back(definition);
  }

  std::vector<std::string> definitions_;
};

/// Such as `bin *= 0.5f`, on a variable or on a member or lane of one.
const clang::CompoundAssignOperator* as_float_update(const Stmt& node) {
  const auto* update = dyn_cast<clang::CompoundAssignOperator>(&node);
  if (update == nullptr || !loses_fraction(update->getComputationResultType(), update->getType()))
    return nullptr;
  const Expr* whole = update->getLHS()->IgnoreParens();
  while (llvm::isa<clang::MemberExpr, clang::ExtVectorElementExpr>(whole))
    whole = llvm::cast<Expr>(*whole->child_begin())->IgnoreParens();
  return named_variable(*whole) != nullptr ? update : nullptr;
}

class Flagger {
 public:
  explicit Flagger(const Workshop& shop)
      : code_(shop.code), unit_(shop.code.unit()), editor_(shop.editor) {}

  /// Needs the functions that it calls done.
  void rewrite(const Body& body) {
    const clang::FunctionDecl& function = *body.function;
    Flows flows = body.is_own ? Flows() : flows_in(function.getBody());
    std::erase_if(flows, [&](const auto& flow) { return !code_.is_evaluated(flow.first); });
    const bool converts =
        llvm::any_of(flows, [&](const auto& flow) { return may_misfit(*flow.first); });
    if (!converts && &body != &code_.entry()) return;
    std::string declarations;
    if (function.getNumParams() > 0) {
      takers_.insert(&body);
      for (const clang::FunctionDecl* declaration : function.redecls()) {
        if (const clang::FunctionTypeLoc type = declaration->getFunctionTypeLoc())
          editor_[type.getLParenLoc()].replacement = text("(int* ", own_name("misfit"), ',');
      }
    } else {  // nothing in it depends on the element
      declarations = text("int ", own_name("misfit"), "[1] = {0}; ");
    }
    for (const VarDecl* variable : flag_variables(flows))
      declarations += text("int ", flags_[variable], " = 0, ", flags_[variable], "_before = 0; ");
    editor_.begin_with(body, declarations);
    for (const auto& [node, target] : flows) edit(*node, target);
  }

  std::string helpers() const { return helpers_.code(); }

 private:
  /// The float that a cast or a `convert_` function turns into an integer, unless it is a constant.
  const Expr* converted_by(const Stmt& node) const {
    const Expr* operand = nullptr;
    if (const auto* cast = dyn_cast<clang::CastExpr>(&node)) {
      if (cast->getCastKind() == clang::CK_FloatingToIntegral) operand = cast->getSubExpr();
    } else if (const auto* call = dyn_cast<clang::CallExpr>(&node)) {
      const clang::FunctionDecl* callee = call->getDirectCallee();
      if (callee != nullptr && unit_.is_built_in(*callee) &&
          callee->getNameAsString().starts_with("convert_") &&
          loses_fraction(call->getArg(0)->getType(), call->getType())) {
        operand = call->getArg(0);
      }
    }
    return operand != nullptr && !operand->isEvaluatable(unit_.ast) ? operand : nullptr;
  }

  const clang::CallExpr* as_call_of_taker(const Stmt& node) const {
    const auto* call = dyn_cast<clang::CallExpr>(&node);
    return call != nullptr && takers_.contains(code_.callee_of(*call)) ? call : nullptr;
  }

  bool may_misfit(const Stmt& node) const {
    return converted_by(node) != nullptr || as_float_update(node) != nullptr ||
           as_call_of_taker(node) != nullptr;
  }

  /// Names a flag for each variable that a misfit may reach, and returns those.
  std::vector<const VarDecl*> flag_variables(const Flows& flows) {
    std::vector<const VarDecl*> reached;
    const auto reach = [&](const VarDecl* variable) {
      if (variable != nullptr &&
          flags_.try_emplace(variable, own_name(text("misfit", flags_.size()))).second)
        reached.push_back(variable);
    };
    std::map<const VarDecl*, std::vector<const VarDecl*>> targets;
    for (const auto& [node, target] : flows) {
      if (may_misfit(*node)) reach(target);
      if (const VarDecl* variable = read_by(*node)) targets[variable].push_back(target);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (std::size_t k = 0; k < reached.size(); ++k)
      std::ranges::for_each(targets[reached[k]], reach);
    return reached;
  }

  void edit(const Stmt& node, const VarDecl* target) {
    const std::string flag = flags_.contains(target) ? '&' + flags_[target] : own_name("misfit");
    const auto* binary = dyn_cast<clang::BinaryOperator>(&node);
    if (binary != nullptr && binary->isAssignmentOp())
      renew(node, target, *binary->getRHS(), binary->isCompoundAssignmentOp());
    if (const Expr* operand = converted_by(node)) {
      const auto* call = dyn_cast<clang::CallExpr>(&node);
      const std::string name = call != nullptr ? call->getDirectCallee()->getNameAsString() : "";
      const std::string mode =
          name.substr(std::min(name.find('_', std::string_view("convert_").size()), name.size()));
      editor_.surround(node, *operand, *operand,
                       fit(operand->getType(), llvm::cast<Expr>(node).getType(), mode, flag), "))");
    } else if (const clang::CompoundAssignOperator* update = as_float_update(node)) {
      edit_update(*update, flag);
    } else if (const clang::CallExpr* call = as_call_of_taker(node)) {
      editor_[editor_.token_after(*call->getCallee()).location].replacement = text('(', flag, ',');
    } else if (const VarDecl* read = read_by(node); flags_.contains(read)) {
      // After a cast to a vector, one pair of brackets would make a list of lanes.
      editor_.surround(
          node,
          text("((", helpers_.pass_on(flags_[read] + (read == target ? "_before" : ""), flag),
               ", "),
          "))");
    } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&node)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<VarDecl>(declaration);
        if (variable != nullptr && variable->hasInit())
          renew(node, variable, *variable->getInit(), false);
      }
    }
  }

  /// A new value clears the variable's flag, unless it comes from the old one.
  void renew(const Stmt& owner, const VarDecl* variable, const Expr& value, bool is_update) {
    if (!flags_.contains(variable)) return;
    const std::string& flag = flags_[variable];
    editor_.surround(owner, value, value,
                     text('(', flag, "_before = ", flag, ", ", is_update ? "" : flag + " = 0, "),
                     ")");
  }

  /// `n *= f` becomes `n = fit(..., n * (f))`.
  void edit_update(const clang::CompoundAssignOperator& update, const std::string& flag) {
    const auto operation = clang::BinaryOperator::getOpForCompoundAssignment(update.getOpcode());
    const Expr& right = *update.getRHS();
    editor_[update.getOperatorLoc()].replacement = "=";
    editor_.surround(update, right, right,
                     text(fit(update.getComputationResultType(), update.getType(), "", flag),
                          plain_text(editor_, *update.getLHS()), ' ',
                          clang::BinaryOperator::getOpcodeStr(operation).str(), " ("),
                     ")))");
  }

  std::string fit(QualType from, QualType to, const std::string& mode, const std::string& flag) {
    return helpers_.fit(describe(unit_, from, {}), describe(unit_, to, {}), mode, flag);
  }

  const Code& code_;
  const Unit& unit_;
  Editor& editor_;
  Helpers helpers_;
  /// The functions that have the flag as their first parameter.
  std::set<const Body*> takers_;
  std::map<const VarDecl*, std::string> flags_;
};

}  // namespace

void flag_misfits(const Workshop& shop) {
  Flagger flagger(shop);
  for (const Body& body : llvm::reverse(shop.code.bodies())) flagger.rewrite(body);
  shop.editor.define(flagger.helpers());
}

}  // namespace ossicle::rewriter
