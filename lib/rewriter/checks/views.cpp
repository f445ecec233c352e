// The checks of `get`, `set` and `at`, which stand in the prelude.

#include "rewriter/checks/checks.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

void check_stretches(const Workshop& shop, const clang::CallExpr& call, bool offsets_are_known) {
  const Body* callee = shop.code.callee_of(call);
  if (callee == nullptr || !callee->is_own) return;
  const bool is_window = is_window_read(shop.code.unit(), *callee->function);
  const std::vector<const clang::Expr*> indices = indices_of(call);
  if (is_window && offsets_are_known) return;
  for (std::size_t k = 0; k < indices.size(); ++k) {
    const auto run = shop.stretches.run_of(*indices[k], *call.getArg(0));
    if (!run) continue;
    const std::string view = plain_text(shop.editor, *call.getArg(0)->IgnoreParenImpCasts());
    const std::string site = shop.channel.site(call, call.getArg(0));
    const std::size_t axis = indices.size() == 1 ? 0 : 1 + k;
    shop.stretches.require(
        *run, is_window ? text("osc_check_offsets(", run->code, ", ", view, ".osc_frame.",
                               std::array{"left", "up", "front"}[k], ", ", view, ".osc_frame.",
                               std::array{"right", "down", "back"}[k], ", ",
                               static_cast<int>(Fault::dx) + k, ", ", site, ')')
                        : text("osc_check_indices(", run->code, ", ", view, '.', size_names[axis],
                               ", ", axis, ", ", site, ')'));
    shop.proofs.grant(*indices[k]);
  }
}

}  // namespace

void check_prelude(const Workshop& shop, const WindowReads& reads) {
  // Constant offsets are compared with the reach when the Stencil is constructed.
  const bool offsets_are_known = llvm::all_of(reads.sides, [](const auto& sides) {
    return sides[0].bound == sides[0].known && sides[1].bound == sides[1].known;
  });
  for (const Body& body : shop.code.bodies()) {
    for (const clang::Stmt* node : body.nodes) {
      const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
      if (call == nullptr) continue;
      if (!body.is_own) {
        check_stretches(shop, *call, offsets_are_known);
        continue;
      }
      const llvm::StringRef name = callee_name(*call);
      if (name != "osc_check" && name != "osc_check_axis" && name != "osc_check_passed" &&
          (name != "osc_check_offset" || offsets_are_known)) {
        continue;
      }
      // Without the module's prefix, these are the functions of codegen/checks.cl.
      shop.editor[call->getBeginLoc()].replacement = name.str();
      shop.editor.add_argument(
          *call, name != "osc_check_passed" ? shop.channel.site(*call) : shop.channel.state(body));
    }
  }
}

}  // namespace ossicle::rewriter
