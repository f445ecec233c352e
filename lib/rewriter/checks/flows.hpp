#pragma once

#include "rewriter/unit.hpp"

namespace ossicle::rewriter {

/// Each node of a function's body, parents first, with the local variable that its value goes to.
/// That is null if the value may go elsewhere, or if the variable is used other than by plain reads
/// and by statements that change it.
using Flows = std::vector<std::pair<const clang::Stmt*, const clang::VarDecl*>>;
Flows flows_in(clang::Stmt* body);

/// The variable that a node loads, or null.
const clang::VarDecl* read_by(const clang::Stmt& node);

}  // namespace ossicle::rewriter
