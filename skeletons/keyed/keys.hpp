#pragma once

#include <string>

#include "function/function.hpp"

namespace ossicle::skeletons {

/// Glue that defines `bool osc_same_key(osc_input0, osc_input0)` as `==` on every number in a key.
/// Throws ArgumentError for a struct whose members are not known.
const std::string* key_comparison(const graph::Function& function, const Type& key);

}  // namespace ossicle::skeletons
