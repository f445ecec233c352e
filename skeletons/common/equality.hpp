#pragma once

#include <ossicle/source.hpp>

#include "support/types.hpp"

namespace ossicle::skeletons {

/// The source of `bool equal(T a, T b)`, which applies `==` to each number in a T and ignores
/// padding. Throws SourceError in the name of `skeleton` if a struct's members are not known.
Source equality_source(const char* skeleton, const Type& type);

}  // namespace ossicle::skeletons
