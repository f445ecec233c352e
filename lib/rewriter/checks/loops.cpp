#include "rewriter/checks/checks.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using clang::ForStmt;
using clang::Stmt;
using llvm::dyn_cast;

class Stopper {
 public:
  explicit Stopper(const Workshop& shop)
      : shop_(shop), code_(shop.code), stretches_(shop.stretches) {}

  void stop(const Stmt& node) {
    if (stretches_.is_collective(node) || stretches_.is_short(node)) return;
    if (const auto* counted = dyn_cast<ForStmt>(&node)) return stop_for(*counted);
    if (const auto* loop = dyn_cast<clang::WhileStmt>(&node))
      return add_test(node, *loop->getCond());
    if (const auto* loop = dyn_cast<clang::DoStmt>(&node)) return add_test(node, *loop->getCond());
    const auto* jump = dyn_cast<clang::GotoStmt>(&node);
    if (jump == nullptr || stretches_.is_collective(*code_.body_of(node).function->getBody()) ||
        !code_.ast().getSourceManager().isBeforeInTranslationUnit(jump->getLabel()->getLocation(),
                                                                  jump->getGotoLoc())) {
      return;
    }
    shop_.editor.surround(node, text("{ if (", passed(node), ')'), "");
    shop_.editor[shop_.editor.token_after(node).location].closes += '}';
  }

 private:
  std::string passed(const Stmt& node) const {
    return text(shop_.channel.state(code_.body_of(node)), "->passed");
  }

  void add_test(const Stmt& loop, const Expr& test) {
    if (shop_.ranges.of(test) == exactly(0)) return;
    shop_.editor.surround(loop, test, test, passed(loop) + " && (", ")");
  }

  void stop_for(const ForStmt& loop) {
    const Expr* test = loop.getCond();
    if (test == nullptr) {
      const Stmt* first = loop.getInit();
      const bool ends_itself = llvm::isa_and_nonnull<clang::DeclStmt>(first);
      const clang::SourceLocation semicolon =
          ends_itself ? first->getEndLoc()
          : first     ? shop_.editor.token_after(*first).location
                      : shop_.editor.token_after(loop.getLParenLoc()).location;
      shop_.editor[semicolon].closes += passed(loop);
      return;
    }
    if (!shop_.channel.may_fail_in(loop) || !stretches_.can_cut(loop)) return add_test(loop, *test);
    stretches_.cut(loop, passed(loop));
  }

  const Workshop& shop_;
  const Code& code_;
  Stretches& stretches_;
};

}  // namespace

void stop_loops(const Workshop& shop) {
  Stopper stopper(shop);
  for (const Body& body : shop.code.bodies()) {
    for (const Stmt* node : body.nodes) {
      if (!body.is_own) stopper.stop(*node);
    }
  }
}

}  // namespace ossicle::rewriter
