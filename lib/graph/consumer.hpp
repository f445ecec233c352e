#pragma once

#include "graph/interface.hpp"
#include "graph/launch.hpp"

namespace ossicle::graph {

/// Declares what a kernel that calls the function itself needs: its types, the function with its
/// extras forwarded, and the start and fill values. See `generate` for the names.
std::string declare_consumer(const KernelSpec& spec, const runtime::Device& device,
                             Interface& interface);

CodeType input_type(Interface& interface, const Call& call, const Pipeline::Result& input);

/// The widest type that a pack's bytes can be moved as.
std::string pack_word(const Type& type, std::size_t pack, const runtime::Device& device);

}  // namespace ossicle::graph
