#pragma once

#include "codegen/interface.hpp"

namespace ossicle::graph {

// Each writes one of a kernel's hooks. See `generate` for the names that they define.

std::string load_hook(const Description& kernel, Interface& interface);
std::string store_hook(const Description& kernel, Interface& interface);
std::string step_hook(const Description& kernel, std::size_t step, Interface& interface);

/// The statements that compute the scalars, as one line for OSC_BEGIN.
std::string scalar_statements(const Description& kernel, Interface& interface);

}  // namespace ossicle::graph
