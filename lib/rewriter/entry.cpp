#include "rewriter/census.hpp"
#include "rewriter/passes.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::FunctionDecl;

template <class Visit>
void for_each_call(const Unit& unit, const FunctionDecl& function, const Visit& visit) {
  for_each_node(function.getBody(), [&](const clang::Stmt& node) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (callee != nullptr && !unit.is_built_in(*callee)) visit(*call, *callee);
  });
}

bool is_kernel(const FunctionDecl& function) { return function.hasAttr<clang::OpenCLKernelAttr>(); }

/// The source's own definitions of this kind.
Functions own_functions(const Unit& unit, Entry kind) {
  Functions functions;
  for (const clang::Decl* declaration : unit.ast.getTranslationUnitDecl()->decls()) {
    const auto* function = llvm::dyn_cast<FunctionDecl>(declaration);
    if (function != nullptr && function->doesThisDeclarationHaveABody() &&
        !unit.is_from_prelude(*function) && is_kernel(*function) == (kind == Entry::kernel)) {
      functions.push_back(function);
    }
  }
  return functions;
}

std::string names_of(const Functions& functions) {
  std::vector<std::string> names;
  for (const FunctionDecl* function : functions) {
    names.push_back(text('`', function->getNameAsString(), '`'));
  }
  return join(names, ", ");
}

Functions uncalled(const Unit& unit, const Functions& all) {
  Functions functions = all;
  for (const FunctionDecl* caller : all) {
    for_each_call(unit, *caller, [&](const clang::CallExpr& /*call*/, const FunctionDecl& callee) {
      if (callee.getDefinition() != caller) std::erase(functions, callee.getDefinition());
    });
  }
  return functions;
}

void collect(const Unit& unit, const FunctionDecl& function, Functions& callers, Functions& done) {
  callers.push_back(&function);
  for_each_call(unit, function, [&](const clang::CallExpr& call, const FunctionDecl& declared) {
    const FunctionDecl* callee = declared.getDefinition();
    const std::string name = declared.getNameAsString();
    const auto refuse_call = [&](const std::string& why) {
      refuse(unit.place(call.getExprLoc()), text('`', name, "` ", why));
    };
    if (callee == nullptr) refuse_call("is declared but never defined");
    if (is_kernel(*callee) && !is_kernel(*callers[0]))
      refuse_call("is a kernel and cannot be called");
    if (llvm::is_contained(callers, callee))
      refuse_call("is recursive, and OpenCL has no recursion");
    if (callers.size() == limits::depth)
      refuse_call(text("is called through more than the limit of ", limits::depth, " functions"));
    if (!llvm::is_contained(done, callee)) collect(unit, *callee, callers, done);
  });
  callers.pop_back();
  done.push_back(&function);
}

}  // namespace

const FunctionDecl& find_entry(const Unit& unit, const std::string& name) {
  const clang::SourceManager& sources = unit.ast.getSourceManager();
  const Place file{unit.place(sources.getLocForStartOfFile(sources.getMainFileID())).file};
  const Functions all = own_functions(unit, Entry::function);
  if (all.empty()) {
    refuse(file, "the source defines no function. Write a plain one, without `kernel`");
  }

  Functions candidates;
  for (const FunctionDecl* function : all) {
    if (function->getName() == (name.empty() ? "func" : name)) candidates.push_back(function);
  }
  if (candidates.size() > 1) {
    refuse(unit.place(candidates[1]->getLocation()), "the entry function cannot be overloaded");
  }
  if (candidates.empty() && !name.empty()) {
    refuse(file, text("there is no function `", name, "`; the source defines ", names_of(all)));
  }
  if (candidates.empty()) candidates = uncalled(unit, all);
  if (candidates.size() != 1) {
    refuse(file, text("the entry function could be any of ",
                      names_of(candidates.empty() ? all : candidates),
                      ". Call one `func`, or choose it with Source::entry"));
  }
  return *candidates[0];
}

std::vector<std::string> entry_candidates(const Unit& unit) {
  const Functions all = own_functions(unit, Entry::function);
  for (const FunctionDecl* function : all) {
    if (function->getName() == "func") return {"func"};
  }
  std::vector<std::string> names;
  for (const FunctionDecl* function : uncalled(unit, all)) {
    names.push_back(function->getNameAsString());
  }
  return names;
}

std::vector<std::string> kernel_names(const Unit& unit) {
  std::vector<std::string> names;
  for (const FunctionDecl* kernel : own_functions(unit, Entry::kernel)) {
    names.push_back(kernel->getNameAsString());
  }
  return names;
}

const FunctionDecl& find_kernel(const Unit& unit, const std::string& name) {
  for (const FunctionDecl* kernel : own_functions(unit, Entry::kernel)) {
    if (kernel->getName() == name) return *kernel;
  }
  refuse({"Program"}, text("there is no kernel `", name, '`'));
}

Functions reachable_functions(const Unit& unit, const FunctionDecl& entry) {
  Functions callers;
  Functions done;
  collect(unit, entry, callers, done);
  return done;
}

}  // namespace ossicle::rewriter
