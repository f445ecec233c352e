#pragma once

#include "ir/binding.hpp"

// Brings a call's arguments to the ranks that work on them, and what it wrote back.
namespace ossicle::graph {

/// The last step of `bind` on a cluster. Replaces each argument of which this rank lacks elements
/// by a copy that has them.
void gather_arguments(Call& call, Arguments outputs, const Form& form);

/// A copy of a container's contents, spread like the call's results.
std::shared_ptr<Value> spread_copy(const Call& call, Value& value, const Type& type,
                                   const Shape& shape);

/// For a call that keeps some elements of its target: gives its result the old ones, unless it
/// works in place.
void carry_over(const Call& call, Value& old, Value& result, const Type& type);

/// A copy of all of them, on every rank.
std::shared_ptr<Value> whole_copy(runtime::Ranks* ranks, Value& value, const Type& type,
                                  std::size_t size);

/// Joins the ranks' copies of a copy-distributed `out(...)`, and gives the extra the result.
void combine_ranks(const Call& call, Extra& extra, const detail::Combiner* combiner);

/// The elements of a spread value that this rank holds of `target`.
std::shared_ptr<Value> elements_for(const Call& call, const Value& target, Value& spread,
                                    const Type& type);

}  // namespace ossicle::graph
