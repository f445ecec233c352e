#pragma once

#include "codegen/interface.hpp"

namespace ossicle::graph {

/// Declares what a kernel that calls functions itself needs: their types, the functions with their
/// extras forwarded, and the start and fill values. See `generate` for the names.
std::string declare_own_functions(const Description& kernel, Interface& interface);

/// The same for the folds that a hook feeds.
std::string declare_folds(const Description& kernel, Interface& interface);

/// The same for the slots and joints of a chain.
std::string declare_chain(const Description& kernel, Interface& interface);

/// The same for the parameters of a hand-written kernel.
std::string declare_given(Interface& interface);

}  // namespace ossicle::graph
