#pragma once

#include "ir/index_map.hpp"
#include "value/value.hpp"

namespace ossicle::skeletons {

/// Gives `result` the elements of `source` that a map shows. For data that does not fit a device,
/// of which no chunk has its sources close together, that is faster than any trips across the bus.
void rearrange_on_host(graph::Value& result, std::size_t size, graph::Value& source,
                       const graph::IndexMap& map);

}  // namespace ossicle::skeletons
