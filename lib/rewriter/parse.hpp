#pragma once

#include <functional>

#include "rewriter/prelude.hpp"
#include "rewriter/unit.hpp"

namespace ossicle::rewriter {

/// Parses a source after its prelude and calls `use` while the syntax tree lives. One parse is
/// enough unless macros or includes name more of the prelude, or the source redefines some of it.
/// Returns the warnings.
std::string parse(const Source& source, Prelude& prelude, Files& files,
                  const std::function<void(const Unit&)>& use);

}  // namespace ossicle::rewriter
