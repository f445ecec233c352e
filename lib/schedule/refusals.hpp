#pragma once

#include "ir/node.hpp"

// Why a pending input cannot be computed in its consumer's kernel. A reason completes "the producer
// ... the consumer", and is null if there is none.
namespace ossicle::graph {

inline constexpr const char* needs_own_kernel = " needs a kernel of its own before ";

/// Whether another thread is running it.
inline bool is_busy(const Node& node) {
  return node.runner != std::thread::id() && node.runner != std::this_thread::get_id();
}

/// The pending calls that compute an input, in no order, each once.
void collect_producers(const Operand& input, SmallVector<Node*, 16>& nodes);

bool has_options_of(const Function& function, const Call& call);

const char* reason_not_to_fuse(const Node& node, std::size_t input);

/// For a consumer in whose kernel a work-item has many elements.
const char* reason_by_cost(const Node& node, std::size_t input);

/// Whether a view is better stored by a kernel with tiles than read row by row.
bool needs_tiles(const Node& view);

/// The call below a Reduce that should condense its input, if there is one.
Node* source_for(const Node& reduce);

}  // namespace ossicle::graph
