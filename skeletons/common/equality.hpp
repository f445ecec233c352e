#pragma once

#include <optional>
#include <string>

#include "support/types.hpp"

namespace ossicle::skeletons {

/// Why the numbers in a value cannot be compared, if they cannot.
std::optional<std::string> why_incomparable(const Type& type);

/// OpenCL C for `bool name(carrier left, carrier right)`, where `carrier` names any type with the
/// size of `type`. It applies `==` to each number and ignores padding. It works on the bits, so no
/// device needs halves or doubles, or may flush small floats to 0.
std::string equality_code(const Type& type, const char* name, const char* carrier);

/// Whether any number differs between two values on the host. Members that are not known count as
/// equal, since they cannot be told from padding.
bool differ_in_bits(const Type& type, const std::byte* a, const std::byte* b);

}  // namespace ossicle::skeletons
