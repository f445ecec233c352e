#pragma once

#include <functional>

#include "rewriter/prelude.hpp"
#include "rewriter/unit.hpp"

namespace ossicle::rewriter {

/// Parses a source after its prelude and calls `use` while the syntax tree lives. One parse is
/// enough unless macros or includes name more of the prelude, or the source redefines some of it.
/// What the source is for, if that is known, makes some of Clang's warnings errors. Returns the
/// rest.
std::string parse(const Source& source, Prelude& prelude, Files& files,
                  const std::function<void(const Unit&)>& use, std::optional<Entry> kind = {});

}  // namespace ossicle::rewriter
