#include "rewriter/interpreter.hpp"
#include "rewriter/passes.hpp"

namespace ossicle::rewriter {

bool is_commutative(const Unit& unit, const clang::FunctionDecl& entry) {
  const std::optional<Runs> runs = run_on_symbols(unit, entry, true);
  return runs && runs->result == runs->swapped_result;
}

}  // namespace ossicle::rewriter
