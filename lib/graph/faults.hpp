#pragma once

#include "rewriter/module.hpp"
#include "runtime/fault_log.hpp"

namespace ossicle::graph {

/// Turns what a kernel has noted of a failed check into an IndexError in the user's terms.
std::shared_ptr<const runtime::FaultLog::Explainer> explainer_for(std::string function,
                                                                  rewriter::Checks checks);

}  // namespace ossicle::graph
