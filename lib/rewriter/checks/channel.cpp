#include "rewriter/checks/channel.hpp"

#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;

/// Such as `t` for `t`, `t + 1` or `s.t`; empty if there is no plain name.
std::string name_in(const Expr* subject) {
  if (subject == nullptr) return "";
  subject = subject->IgnoreParenCasts();
  if (const clang::VarDecl* variable = named_variable(*subject)) return variable->getNameAsString();
  if (const auto* sum = dyn_cast<clang::BinaryOperator>(subject); sum && sum->isAdditiveOp())
    return name_in(sum->getLHS()->getType()->isPointerType() ? sum->getLHS() : sum->getRHS());
  const auto* member = dyn_cast<clang::MemberExpr>(subject);
  const std::string whole = member != nullptr ? name_in(member->getBase()) : "";
  if (whole.empty()) return "";
  return text(whole, member->isArrow() ? "->" : ".", member->getMemberDecl()->getNameAsString());
}

std::string zeros(const char* space, const std::string& name, std::uint64_t bytes) {
  return text(space, " uchar ", name, '[', bytes, "] __attribute__((aligned(",
              std::min<std::uint64_t>(llvm::PowerOf2Ceil(bytes), 128), "))) = {0};");
}

constexpr double most_inlined_nodes = 50'000;

double nodes_when_inlined(const Code& code) {
  std::map<const Body*, double> copies;
  double nodes = 0;
  for (const Body& body : code.bodies()) {
    double& own = copies[&body] = body.calls.empty() ? 1 : 0;
    for (const clang::CallExpr* call : body.calls) own += copies[&code.body_of(*call)];
    nodes += own * static_cast<double>(body.nodes.size());
  }
  return nodes;
}

}  // namespace

std::string bytes_of(const clang::ParmVarDecl& pointer) {
  return text("osc_check_bytes", pointer.getFunctionScopeIndex());
}

std::string Channel::site(const Stmt& node, const Expr* subject, std::uint32_t hints) {
  code_.add_all_around(node, fallible_);
  const auto* expression = dyn_cast<Expr>(&node);
  return site(code_.body_of(node), expression ? expression->getExprLoc() : node.getBeginLoc(),
              name_in(subject), hints);
}

std::string Channel::site(const Body& body, clang::SourceLocation location,
                          const std::string& subject, std::uint32_t hints) {
  if (!code_.unit().is_from_prelude(*body.function)) {
    // The user never sees a wrapper, so its checks are those of the function that it calls.
    if (body.is_own)
      location = std::ranges::find(code_.bodies(), false, &Body::is_own)->function->getLocation();
    sites_.push_back({code_.unit().place(location), subject});
    return text(sites_.size() | hints, "u, ", state(body));
  }
  if (with_site_.insert(&body).second) {
    for (const clang::CallExpr* call : body.calls) {
      passed_sites_[call] = site(*call, call->getNumArgs() > 0 ? call->getArg(0) : nullptr,
                                 code_.body_of(*call).is_own ? 0 : proofs_.hints_for(*call));
    }
  }
  return text("osc_check_site, ", state(body));
}

const char* Channel::state(const Body& body) {
  if (with_state_.insert(&body).second) {
    for (const clang::CallExpr* call : body.calls) state(code_.body_of(*call));
  }
  return "osc_checks";
}

std::string Channel::spare(const Body& body, clang::QualType type, std::uint64_t bytes,
                           bool writes) {
  const std::string space = space_of(type);
  spare_bytes_[space] = std::max({spare_bytes_[space], bytes, std::uint64_t{1}});
  if (space == "constant") return prefix_mark + std::string("osc_check_zeros");
  if (space == "private") return text(state(body), "->spare");
  // Reads always give zeros, so two passes of a skeleton get the same results from a function.
  return text(state(body), "->to.", space == "local" ? "local_spare" : writes ? "sink" : "zeros");
}

void Channel::report_at_returns(const Module& module) {
  const Body& entry = code_.entry();
  const bool has_result = module.result.type.kind != Type::Kind::nothing;
  constexpr const char* report = "osc_check_report(osc_checks);";
  for (const Stmt* node : entry.nodes) {
    const auto* exit = dyn_cast<clang::ReturnStmt>(node);
    if (exit == nullptr) continue;
    editor_[exit->getReturnLoc()].replacement =
        has_result ? text("{ ", module.result.code, " osc_check_result = (") : "{";
    Edit& semicolon = editor_[editor_.token_after(*exit).location];
    if (has_result) semicolon.opens += ')';
    semicolon.closes += text(report, has_result ? "return osc_check_result; }" : "return; }");
  }
  editor_[entry.function->getBody()->getEndLoc()].opens += report;
}

void Channel::mend_attributes(const clang::FunctionDecl& function, bool inlines) {
  if (inlines && !function.hasAttr<clang::OpenCLKernelAttr>() &&
      !function.hasAttr<clang::NoInlineAttr>())
    editor_[function.getBeginLoc()].opens += "__attribute__((always_inline)) ";
  // These promise that it writes nothing, but it now writes the state.
  for (const clang::FunctionDecl* declaration : function.redecls()) {
    for (const clang::Attr* attribute : declaration->attrs()) {
      if (llvm::isa<clang::ConstAttr, clang::PureAttr>(attribute))
        editor_[attribute->getLocation()].replacement = "";
    }
  }
}

void Channel::add_second_run(Entry kind, const Module& module) {
  const clang::FunctionDecl& entry = *code_.entry().function;
  std::string parameters = kind == Entry::bin ? "int* osc_check_misfit, " : "";
  std::string arguments = kind == Entry::bin ? "osc_check_misfit, " : "";
  std::string sizes, size_arguments;
  for (const clang::ParmVarDecl* parameter : entry.parameters()) {
    const unsigned k = parameter->getFunctionScopeIndex();
    const std::string name = editor_.new_name();
    const clang::QualType type = parameter->getOriginalType();
    parameters +=
        (type->isImageType() ? module.parameters[k].code + ' ' + name : editor_.spell(type, name)) +
        ", ";
    arguments += name + ", ";
    if (!module.parameters[k].is_pointer()) continue;
    sizes += text("ulong ", bytes_of(*parameter), ", ");
    size_arguments += bytes_of(*parameter) + ", ";
  }
  const std::string call = text(prefix_mark, module.entry, '(', arguments, size_arguments);
  editor_[entry.getBody()->getEndLoc()].closes += text(
      " __attribute__((always_inline)) ", module.result.code, ' ', prefix_mark, "osc_check_twice(",
      parameters, sizes, "osc_check_channel osc_check_to) { uint osc_check_failed = 0; const ",
      module.result.code, " osc_check_result = ", call,
      "osc_check_quietly(osc_check_to, &osc_check_failed)); ", "if (osc_check_failed) ", call,
      "osc_check_to); return osc_check_result; }");
}

void Channel::finish(Entry kind, Module& module) {
  const Body& entry = code_.entry();
  // Checks are cheap only once the compiler has seen the constants that they are given, and until
  // then they look too long to inline.
  const bool inlines = nodes_when_inlined(code_) <= most_inlined_nodes;
  for (const Body* body : with_state_) {
    mend_attributes(*body->function, inlines);
    if (body == &entry) continue;
    if (body->function->hasAttr<clang::OpenCLKernelAttr>()) {
      refuse(code_.unit().place(body->calls[0]->getExprLoc()),
             "a checked kernel cannot call another kernel. Let both call a plain function");
    }
    const bool takes_site = with_site_.contains(body);
    editor_.add_parameter(
        *body, text(takes_site ? "uint osc_check_site, " : "", "osc_check_state* osc_checks"));
    for (const clang::CallExpr* call : body->calls)
      editor_.add_argument(*call, takes_site ? passed_sites_.at(call) : "osc_checks");
  }

  std::string beginning;
  for (const clang::ParmVarDecl* parameter : entry.function->parameters()) {
    const unsigned k = parameter->getFunctionScopeIndex();
    if (!module.parameters[k].is_pointer()) continue;
    if (module.kernel) {
      beginning += text("const ulong ", bytes_of(*parameter), " = OSC_GIVEN_BYTES", k, "; ");
    } else {
      editor_.add_parameter(entry, "ulong " + bytes_of(*parameter));
    }
  }
  if (!module.kernel) editor_.add_parameter(entry, "osc_check_channel osc_check_to");
  const std::uint64_t private_bytes = spare_bytes_["private"];
  if (private_bytes > 0) beginning += zeros("", "osc_check_spare", private_bytes);
  beginning += text("osc_check_state osc_checks[1] = {{",
                    module.kernel ? "OSC_GIVEN_CHANNEL" : "osc_check_to", ", true, ",
                    private_bytes > 0 ? "osc_check_spare" : "0", "}}; ");
  editor_[entry.function->getBody()->getBeginLoc()].closes += beginning;
  if (const std::uint64_t bytes = spare_bytes_["constant"])
    editor_.define(zeros("constant", prefix_mark + std::string("osc_check_zeros"), bytes));
  report_at_returns(module);

  const Effects& effects = module.effects;
  const bool runs_twice = (sites_.size() > 1 || effects.loops) && !module.kernel &&
                          !effects.side_effects && !effects.work_items &&
                          module.result.type.kind != Type::Kind::nothing;
  if (runs_twice) add_second_run(kind, module);
  module.checks = {std::move(sites_), spare_bytes_["global"], spare_bytes_["local"],
                   proofs_.premises(), runs_twice};
}

}  // namespace ossicle::rewriter
