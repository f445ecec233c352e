#pragma once

#include <optional>

#include <ossicle/detail/index_map.hpp>

#include "support/range.hpp"

namespace ossicle::graph {

using detail::IndexMap;

/// The same map with as few axes as possible, and at least one.
IndexMap simplified(const IndexMap& map);

/// The same map with two axes, if it is linear in the rows and columns of a matrix of this width.
/// It must be simplified.
std::optional<IndexMap> as_matrix(const IndexMap& map, std::size_t columns);

/// A range of the source that has all that these elements of the view show.
Range reach_of(const IndexMap& map, Range elements);

/// Whether it shows fewer elements than it has.
bool repeats(const IndexMap& map);

/// Whether neighbours in a column lie much closer than those in a row, so that reading row by row
/// would use little of what each access brings. It must be simplified.
bool transposes(const IndexMap& map, std::size_t element_size);

}  // namespace ossicle::graph
