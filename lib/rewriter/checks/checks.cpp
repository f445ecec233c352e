#include "rewriter/checks/checks.hpp"

#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

/// Edits may put a bracket before an operand, and `(int4)(*p).x` would take a lane of a literal.
void bracket_vector_casts(const Workshop& shop) {
  for (const Body& body : shop.code.bodies()) {
    for (const clang::Stmt* node : body.nodes) {
      const auto* cast = llvm::dyn_cast<clang::CStyleCastExpr>(node);
      if (body.is_own || cast == nullptr || !cast->getType()->isVectorType()) continue;
      const clang::Expr& operand = *cast->getSubExpr();
      if (shop.editor.token_after(cast->getRParenLoc()).kind != clang::tok::l_paren)
        shop.editor.surround(*cast, operand, operand, "(", ")");
    }
  }
}

/// A driver hands out local memory with what earlier groups left in it.
void clear_local_memory(const Workshop& shop, const Module& module) {
  const Body& entry = shop.code.entry();
  for (const clang::ParmVarDecl* parameter : entry.function->parameters()) {
    const Parameter& known = module.parameters[parameter->getFunctionScopeIndex()];
    if (known.kind != Parameter::Kind::local || !parameter->isReferenced()) continue;
    shop.editor.begin_with(
        entry, text("osc_check_clear((local void*)", shop.editor.name_at(parameter->getLocation()),
                    ", ", bytes_of(*parameter), ");"));
  }
}

}  // namespace

std::string make_safe(const Unit& unit, const Functions& functions, const Loops& unrolled,
                      Entry kind, bool checked, Edits& edits, Module& module) {
  const Code code(unit, functions);
  const Ranges ranges(code);
  Proofs proofs(code, ranges);
  Editor editor(code, edits);
  Stretches stretches(code, ranges, editor, unrolled, !module.effects.side_effects);
  Channel channel(code, editor, proofs);
  const Workshop shop{code, ranges, proofs, editor, stretches, channel};

  if (kind != Entry::kernel) unroll_short_loops(shop);
  bracket_vector_casts(shop);
  initialise_variables(shop);
  wrap_arithmetic(shop);
  narrow_in_two_steps(shop);
  if (kind == Entry::bin) flag_misfits(shop);
  if (checked) {
    check_divisions(shop);
    check_prelude(shop, module.reads);
    check_accesses(shop);
    check_pixels(shop);
    check_ends(shop);
  }
  if (channel.has_sites()) {
    stop_loops(shop);
    clear_local_memory(shop, module);
    channel.finish(kind, module);
  }
  return_at_ends(shop);
  return editor.finish();
}

}  // namespace ossicle::rewriter
