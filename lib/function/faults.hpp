#pragma once

#include "rewriter/module.hpp"
#include "runtime/fault_log.hpp"

namespace ossicle::graph {

/// Begins a source that the library has written. Its errors name no line, as the user has none.
inline constexpr const char* own_source = "#line 1 \"<ossicle>\"\n";

/// Turns what a kernel has noted of a failed check into an IndexError in the user's terms.
std::shared_ptr<const runtime::FaultLog::Explainer> explainer_for(std::string function,
                                                                  rewriter::Checks checks);

}  // namespace ossicle::graph
